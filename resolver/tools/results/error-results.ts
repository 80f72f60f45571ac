import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import { Refusal } from "../../intents/refusal.ts";
import type { ToolResult } from "../types.ts";
import { joinSentences, NEXT_STEP_BY_ERROR_KIND, NEXT_STEP_BY_REFUSAL_CODE } from "./next-steps.ts";
import { MAX_HEADER_BYTES, truncateFields } from "./size-limit.ts";

const ERROR_OUTCOMES = new Set(["refused", "unavailable", "cancelled", "cannot-ask", "unknown", "no-match"]);

/** MCP's `isError`. An empty list from `registry_find_holders`, which has a `miss`, is an answer and not an error. */
export function isErrorResult(result: ToolResult): boolean {
  return ERROR_OUTCOMES.has(result.outcome) && !result.miss;
}

export function createErrorResult(error: unknown): ToolResult {
  const kind = error instanceof IstoError ? error.kind : "unavailable";
  const result: ToolResult = {
    outcome: kind === "unavailable" ? "unavailable" : "refused",
    message: getErrorMessage(error),
    next: NEXT_STEP_BY_ERROR_KIND[kind],
    ...(error instanceof Refusal && getRefusalFields(error)),
  };
  return truncateFields(result, ["message", "fromHolder"], MAX_HEADER_BYTES);
}

function getRefusalFields({ code, holderSays, lastKnown }: Refusal): Partial<ToolResult> {
  return {
    code,
    next: joinSentences(
      NEXT_STEP_BY_REFUSAL_CODE[code],
      lastKnown && "The current status is unknown: report lastKnownStatus only as the status at statusCheckedAt.",
    ),
    ...(holderSays && { fromHolder: { text: holderSays } }),
    ...(lastKnown && {
      holder: lastKnown.holder,
      intentCode: lastKnown.intentCode,
      lastKnownStatus: lastKnown.status,
      statusCheckedAt: lastKnown.statusCheckedAt,
    }),
  };
}
