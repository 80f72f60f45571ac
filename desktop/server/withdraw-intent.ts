import { Refusal } from "../../resolver/intents/refusal.ts";
import type { IntentCallOptions } from "../../resolver/intents/types.ts";
import type { Resolver } from "../../resolver/types.ts";

/** Rejects unless the holder confirms that the wish is no longer open. */
export async function withdrawIntent(
  resolver: Pick<Resolver, "withdraw">,
  intentCode: string,
  options?: IntentCallOptions,
): Promise<void> {
  const { found, status, holder } = await resolver.withdraw(intentCode, options);
  if (!found || status === "withdrawn" || status === "expired") return;
  throw new Refusal("holder-refused", `${holder.host} did not confirm the withdrawal.`);
}
