import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { printParseErrorCode, visit } from "jsonc-parser";
import { IstoError } from "./errors.ts";
import { createJsonScanner } from "./json-scanner.ts";
import { limits } from "./limits.ts";

/** WHATWG "decode": UTF-8, or the encoding that a byte-order mark selects. Invalid bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** Like `decodeText`, for bytes that arrive in chunks. Each method returns the next part of the text. */
export function createChunkDecoder(): { write(chunk: Uint8Array): string; end(): string } {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  // The first two bytes decide the encoding.
  let firstBytes: Uint8Array = new Uint8Array();
  return {
    write(chunk) {
      if (decoder) return decoder.decode(chunk, { stream: true });
      const prefix = firstBytes;
      firstBytes = Uint8Array.of(...prefix, ...chunk.subarray(0, 2));
      if (firstBytes.length < 2) return "";
      decoder = new TextDecoder(getBOMEncoding(firstBytes) ?? "utf-8");
      return decoder.decode(prefix, { stream: true }) + decoder.decode(chunk, { stream: true });
    },
    end: () => decoder?.decode() ?? decodeText(firstBytes),
  };
}

/** Like `decodeText`, but returns `undefined` if `bytes` contains an invalid sequence. */
export function tryDecodeText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** Parses strict JSON. The error message has the line and column but no excerpt, because `text` may be untrusted. */
export function parseJson(text: string): unknown {
  if (text.length > limits.jsonContainers) {
    const scanner = createJsonScanner();
    scanner.scan(text);
    scanner.assertWithinLimits();
  }
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new IstoError("input", `not valid JSON: ${describeSyntaxError(text)}`, { cause });
  }
}

function describeSyntaxError(text: string): string {
  if (text.trim() === "") return "it is empty";
  if (text.trimStart().startsWith("<")) return "it is an HTML or XML page";
  let description = "it is nested too deeply";
  try {
    const onError = (code: number, offset: number, _length: number, line: number, column: number): never => {
      description = `${getSyntaxErrorName(code, text, offset)} at line ${line + 1}, column ${column + 1}`;
      throw new SyntaxError(description);
    };
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Thrown by onError at the first syntax error, or by a stack overflow.
  }
  return description;
}

function getSyntaxErrorName(code: number, text: string, offset: number): string {
  if (/[\]}]/.test(text.charAt(offset)) && text.slice(0, offset).trimEnd().endsWith(",")) return "a trailing comma";
  const name = printParseErrorCode(code);
  return name === "InvalidCommentToken" ? "a comment" : name.replace(/\B[A-Z]/g, " $&").toLowerCase();
}
