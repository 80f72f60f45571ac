const INTENT_STATUSES = ["awaiting_consent", "awaiting_email_confirmation", "active", "expired", "withdrawn"] as const;

/** The status of a wish at its holder. */
export type IntentStatus = (typeof INTENT_STATUSES)[number];

export function parseIntentStatus(value: unknown): IntentStatus | undefined {
  return INTENT_STATUSES.find((status) => status === value);
}
