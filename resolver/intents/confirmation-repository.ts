import { limits } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { ignoreInvalidRecord, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";

interface StoredConfirmation {
  key: string;
  confirmedAt: string;
}

/** `not-phone` applies to a wish digest. `resend` applies to one record id, so it cannot be used for a later attempt. */
export type ConfirmationKey = `not-phone ${string}` | `resend ${string}`;

export type ConfirmationRepository = ReturnType<typeof openConfirmationRepository>;

/** What a person has confirmed. A confirmation lasts as long as a prompt. */
export function openConfirmationRepository(store: Store, clock: () => number) {
  const records = openRecords<StoredConfirmation>(store, { name: "confirmations", version: 1, isValid: isObject });
  const isCurrent = ({ confirmedAt }: StoredConfirmation): boolean =>
    Math.abs(clock() - Date.parse(confirmedAt)) <= limits.promptTtlMs;

  return {
    save: (key: ConfirmationKey) => records.put(key, { key, confirmedAt: new Date(clock()).toISOString() }),
    async has(key: ConfirmationKey): Promise<boolean> {
      const confirmation = await records.get(key).catch(ignoreInvalidRecord);
      return confirmation !== undefined && isCurrent(confirmation);
    },
    async clear(): Promise<void> {
      for (const { key } of (await records.listValid()).values) await records.delete(key);
      await store.clear?.("confirmations");
    },
    async sweep(): Promise<void> {
      for (const stored of (await records.listValid()).values) if (!isCurrent(stored)) await records.delete(stored.key);
    },
  };
}
