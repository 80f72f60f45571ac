import type { FindResult, Holder } from "../../../discovery/registry/result.ts";
import { Refusal } from "../../../resolver/intents/refusal.ts";
import type { Resolution } from "../../../resolver/types.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { CONSENT_LINK } from "../../../schemas/rules/protocol.ts";
import { withErrorCode } from "../api-error.ts";

type HolderIdentity = Pick<Holder, "url" | "host" | "operator">;

/** Returns the holders that accept wishes. Throws if no registry is available. */
export function filterConsentLinkHolders(result: FindResult): Holder[] {
  if (result.outcome === "unavailable") throw createRegistryError(result.message);
  return result.holders.filter(({ profiles }) => profiles.includes(CONSENT_LINK));
}

/** Returns the entry of `holders` that the person was shown. Throws if its listing has changed since. */
export function getListedHolder(holders: Holder[], { url, host, operator }: HolderIdentity): Holder {
  const holder = holders.find((entry) => entry.url === url && entry.host === host && entry.operator === operator);
  if (!holder) throw new Refusal("holder-changed", `The listing of ${host} has changed, so nothing was sent.`);
  return holder;
}

function createRegistryError(message: string): Error {
  return withErrorCode("registry-unavailable", new IstoError("unavailable", message));
}

export function toSelectionError(resolution: Resolution): Error {
  if (resolution.outcome === "unavailable") return createRegistryError(resolution.message);
  return new Refusal("holder-changed", "message" in resolution ? resolution.message : "The holder was not offered.");
}
