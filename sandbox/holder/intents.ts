import { randomBytes } from "node:crypto";

export interface Intent {
  intentCode: string;
  /** Independent of `intentCode`, so that the code alone does not give access to the consent page. */
  consentPath: string;
  statement: string;
  /** All arguments of the `intent_publish_intent` call. */
  wish: Record<string, unknown>;
  status: "awaiting_consent" | "awaiting_email_confirmation" | "active" | "expired" | "withdrawn";
  consentedAt?: string;
}

/** A holder's intents by `intentCode`. */
export type Intents = Map<string, Intent>;

export function addIntent(intents: Intents, wish: { statement: string }): Intent {
  const intent: Intent = {
    intentCode: randomBytes(9).toString("hex"),
    consentPath: `/consent/${randomBytes(12).toString("hex")}`,
    statement: wish.statement,
    wish,
    status: "awaiting_consent",
  };
  intents.set(intent.intentCode, intent);
  return intent;
}

export function recordConsent(intent: Intent): void {
  if (intent.status !== "awaiting_consent") return;
  intent.status = "active";
  intent.consentedAt = new Date().toISOString();
}
