import { fromBase64 } from "@exodus/bytes/base64.js";
import { IstoError } from "../../schemas/rules/errors.ts";

/** `reason` never quotes the input, which comes from a third party. */
export function createLogFormatError(subject: string, reason: string): IstoError {
  return new IstoError("input", `Invalid ${subject}: ${reason}.`);
}

/** Decodes standard, padded base64. */
export function decodeBase64(text: string, subject: string, expectedBytes?: number): Uint8Array {
  let bytes: Uint8Array;
  try {
    bytes = fromBase64(text, { padding: true });
  } catch {
    throw createLogFormatError(subject, "expected base64");
  }
  if (expectedBytes === undefined || bytes.length === expectedBytes) return bytes;
  throw createLogFormatError(subject, `expected ${expectedBytes} bytes, received ${bytes.length}`);
}

export function parseDecimal(text: string, subject: string): number {
  if (/^(0|[1-9]\d*)$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw createLogFormatError(subject, "expected a decimal integer below 2^53 with no leading zeros");
}
