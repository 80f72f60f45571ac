import { type ErrorKind, IstoError } from "../../schemas/rules/errors.ts";
import type { IntentStatus } from "./intent-status.ts";

const ERROR_KINDS = {
  "contact-email": "refused",
  "contact-phone": "refused",
  "bad-wish": "input",
  "bad-date": "input",
  "unknown-code": "input",
  "currency-not-taken": "refused",
  /** The holder's current input schema cannot represent the wish. */
  "wish-not-taken": "refused",
  /** The holder failed verification, or no longer conforms to `consent-link`. */
  "holder-changed": "refused",
  "holder-unreachable": "unavailable",
  "holder-refused": "refused",
} as const satisfies Record<string, ErrorKind>;

export type RefusalCode = keyof typeof ERROR_KINDS;

/** Whether the holder is working but did not accept this wish, so that another holder might. */
export function isWishRejection(code: RefusalCode): boolean {
  return code === "holder-refused" || code === "wish-not-taken" || code === "currency-not-taken";
}

/** The stored status of a wish whose holder did not report a current one. */
export interface LastKnownStatus {
  holder: { host: string; operator: string; url: string };
  intentCode: string;
  status: IntentStatus;
  /** ISO 8601 */
  statusCheckedAt: string;
}

/** A failed operation on a wish. `code` lets a host translate the message. */
export class Refusal extends IstoError {
  override name = "Refusal";
  readonly code: RefusalCode;
  /** The holder's sanitized error text. It is untrusted, so `message` never includes it. */
  readonly holderSays: string | undefined;
  /** Set when `getIntent`, `listMatches` or `withdraw` fails at the holder. */
  readonly lastKnown: LastKnownStatus | undefined;

  constructor(code: RefusalCode, message: string, holderSays?: string, lastKnown?: LastKnownStatus) {
    super(ERROR_KINDS[code], message);
    this.code = code;
    this.holderSays = holderSays;
    this.lastKnown = lastKnown;
  }
}
