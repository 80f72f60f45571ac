import type {
  DeclarationAxis,
  Declarations,
  NegotiatedDeclarations,
  Subscriber,
} from "../../domain/adcp/principal-record.ts";
import { SUPPORTED_DECLARATIONS } from "./supported-features.ts";
import { AdcpTaskError } from "./task-error.ts";

const MAX_EXCLUDED_VALUE_LENGTH = 128;

/** declarations_intersection: an unsupported value is excluded with a reason, never rejected. */
export function negotiateDeclarations(declared: Declarations): NegotiatedDeclarations {
  const accepted: Declarations = {};
  const exclusions: NegotiatedDeclarations["exclusions"] = [];
  for (const [axis, values] of Object.entries(declared) as [DeclarationAxis, string[]][]) {
    const supported = SUPPORTED_DECLARATIONS[axis];
    const reason = `This registry supports only ${supported.join(", ")}.`;
    for (const value of values) {
      if (supported.includes(value)) accepted[axis] = [...(accepted[axis] ?? []), value];
      else exclusions.push({ axis, value: value.slice(0, MAX_EXCLUDED_VALUE_LENGTH), reason });
    }
  }
  const version = accepted.async_adcp_versions?.[0];
  return {
    declared,
    accepted,
    ...(version && { selected_async_adcp_version: version }),
    ...(exclusions.length > 0 && { exclusions }),
  };
}

/** declarations_intersection: an active subscriber requires a signing algorithm that both sides support. */
export function requireVerifiableWebhooks(
  { declared, accepted }: NegotiatedDeclarations,
  subscribers: Subscriber[],
): void {
  const isUnverifiable = declared.webhook_signing_algorithms && !accepted.webhook_signing_algorithms;
  if (!isUnverifiable || !subscribers.some(({ active }) => active)) return;
  const algorithms = SUPPORTED_DECLARATIONS.webhook_signing_algorithms.join(", ");
  const message = `Webhooks are signed with ${algorithms}. Declare it, or set active to false for every subscriber.`;
  throw new AdcpTaskError("UNSUPPORTED_FEATURE", message, {
    field: "configuration.declarations.webhook_signing_algorithms",
  });
}
