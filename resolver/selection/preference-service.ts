import { describeQuery, parseCategory, parseCountry, parseQuery } from "../../discovery/registry/query.ts";
import { normalizeUrl } from "../../schemas/rules/declared.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import type { SelectionDependencies } from "./dependencies.ts";
import type { Discovery } from "./types.ts";

const MAX_REPORTED_HOST_COUNT = 20;

/** §7.2: saves, lists and deletes preferences outside a prompt. */
export function createPreferenceService({
  findHolders,
  getPreferences,
  clock,
}: Pick<SelectionDependencies, "findHolders" | "getPreferences" | "clock">): Pick<
  Discovery,
  "prefer" | "preferences" | "forget"
> {
  return {
    async prefer(rawQuery, hostOrUrl, { person, signal } = {}) {
      const [query, host, url] = [parseQuery(rawQuery), parseHost(hostOrUrl), normalizeUrl(hostOrUrl)];
      const preferences = getPreferences(person);
      if (!preferences) throw new IstoError("input", "A preference needs a person or a home directory.");
      const result = await findHolders(query, signal);
      if (result.outcome !== "found") {
        throw new IstoError(result.outcome === "no-match" ? "refused" : "unavailable", result.message);
      }

      const { holders } = result;
      const selectedHolder =
        holders.find((holder) => holder.url === url) ?? holders.find((holder) => holder.host === host);
      if (selectedHolder) return preferences.save(query, [selectedHolder], clock());
      const hosts = [...new Set(holders.map((holder) => holder.host))];
      const alternatives = hosts.length > MAX_REPORTED_HOST_COUNT ? `${hosts.length} other hosts` : hosts.join(", ");
      throw new IstoError(
        "refused",
        `${host} is not an active holder for ${describeQuery(query)}. Active: ${alternatives}.`,
      );
    },

    preferences: async ({ person } = {}) => (await getPreferences(person)?.list()) ?? [],

    async forget(filter = {}, { person } = {}) {
      // Only an omitted field matches everything: an empty value must not delete every preference.
      const country = filter.country === undefined ? undefined : parseCountry(filter.country);
      const category = filter.category === undefined ? undefined : parseCategory(filter.category);
      const preferences = getPreferences(person);
      const matches = ((await preferences?.list()) ?? []).filter(
        (preference) => (!country || preference.country === country) && (!category || preference.category === category),
      );
      for (const preference of matches) await preferences?.delete(preference);
      return matches;
    },
  };
}
