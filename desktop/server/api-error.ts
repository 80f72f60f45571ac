import { Refusal } from "../../resolver/intents/refusal.ts";
import { getErrorCode, getErrorMessage } from "../../schemas/rules/errors.ts";
import type { ApiError } from "../api/types.ts";

export function toApiError(error: unknown): ApiError {
  const holderSays = error instanceof Refusal ? error.holderSays : undefined;
  return { code: getErrorCode(error), message: getErrorMessage(error), holderSays };
}

/** Adds a code that the UI can translate. */
export function withErrorCode(code: "registry-unavailable" | "invalid-settings", error: Error): Error {
  return Object.assign(error, { code });
}
