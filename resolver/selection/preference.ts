import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { ignoreInvalidRecord, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";

export type HolderIdentity = Pick<Holder, "host" | "operator" | "url">;

/** The holder that a person always uses for a country and category (§7.2). */
export interface Preference {
  country: string;
  category: string;
  host: string;
  operator: string;
  url: string;
  /** Present if the person selected several holders. A request for a single holder uses only the first. */
  additionalHolders?: HolderIdentity[];
  since: string;
  /** Set when the holder refused a wish. The person is asked until they select this holder again or prefer another. */
  suspendedAt?: string;
}

export interface PreferenceRepository {
  get(query: Query): Promise<Preference | undefined>;
  save(query: Query, holders: Holder[], now: number): Promise<Preference>;
  /** Has no effect unless the preference for `query` names `holder`. */
  setSuspension(query: Query, holder: Holder, suspendedAt: string | undefined): Promise<void>;
  list(): Promise<Preference[]>;
  delete(query: Query): Promise<void>;
}

/** A corrupt record counts as no preference, so the person is asked again. */
export function openPreferenceRepository(store: Store): PreferenceRepository {
  const records = openRecords<Preference>(store, { name: "preferences", version: 1, isValid: isPreference });
  const toKey = ({ country, category }: Query): string => `${country} ${category}`;
  const get = (query: Query) => records.get(toKey(query)).catch(ignoreInvalidRecord);
  return {
    get,
    async save(query, holders, now) {
      const [first, ...additionalHolders] = holders.map(toHolderIdentity) as [HolderIdentity, ...HolderIdentity[]];
      const { country, category } = query;
      const preference = {
        country,
        category,
        ...first,
        ...(additionalHolders.length > 0 && { additionalHolders }),
        since: new Date(now).toISOString(),
      };
      await records.put(toKey(query), preference);
      return preference;
    },
    async setSuspension(query, holder, suspendedAt) {
      const preference = await get(query);
      if (!preference || preference.suspendedAt === suspendedAt) return;
      if (!listPreferredIdentities(preference).some((identity) => findPreferredHolder(identity, [holder]))) return;
      await records.put(toKey(query), { ...preference, suspendedAt });
    },
    list: async () =>
      (await records.listValid()).values.sort((first, second) => (toKey(first) < toKey(second) ? -1 : 1)),
    delete: (query) => records.delete(toKey(query)),
  };
}

export function toHolderIdentity({ host, operator, url }: HolderIdentity): HolderIdentity {
  return { host, operator, url };
}

export function listPreferredIdentities(preference: Preference): HolderIdentity[] {
  return [toHolderIdentity(preference), ...(preference.additionalHolders ?? [])];
}

/** A preference survives a change of path, but not of operator or origin: the person did not select that party. */
export function findPreferredHolder(
  { host, operator, url }: HolderIdentity,
  holders: readonly Holder[],
): Holder | undefined {
  const { origin } = new URL(url);
  const candidates = holders.filter(
    (holder) => holder.host === host && holder.operator === operator && new URL(holder.url).origin === origin,
  );
  return candidates.find((holder) => holder.url === url) ?? (candidates.length === 1 ? candidates[0] : undefined);
}

function isPreference(value: unknown): boolean {
  return isObject(value) && typeof value.url === "string" && URL.canParse(value.url);
}
