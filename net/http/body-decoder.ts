import type { Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { KB, MB } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import type { HttpResponseHead } from "./http-response.ts";

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** Compression can enlarge incompressible data by this much. */
const ENCODING_OVERHEAD_BYTES = 16 * KB;

export interface BodyCallbacks {
  onData(chunk: Buffer): void;
  onEnd(): void;
  onProblem(problem: Problem): void;
}

export interface BodyDecoder {
  write(chunk: Buffer): void;
  end(): void;
  destroy(): void;
}

/** §9.2: decodes a body as it arrives, and reports `too-large` at the first decoded byte beyond `maxBytes`. */
export function createBodyDecoder(
  { headers }: HttpResponseHead,
  maxBytes: number,
  { onData, onEnd, onProblem }: BodyCallbacks,
): BodyDecoder {
  let decodedByteCount = 0;
  const emitChunk = (chunk: Buffer) => {
    decodedByteCount += chunk.length;
    if (decodedByteCount > maxBytes) onProblem(createTooLargeProblem(maxBytes));
    else onData(chunk);
  };
  const encoding = headers["content-encoding"]?.trim().toLowerCase() || "identity";
  const maxEncodedBytes = encoding === "identity" ? maxBytes : maxBytes + ENCODING_OVERHEAD_BYTES;
  if (Number(headers["content-length"]) > maxEncodedBytes) {
    // Reported at the first byte, because a 304 or a response to HEAD has a Content-Length and no body.
    return { write: () => onProblem(createTooLargeProblem(maxBytes)), end: onEnd, destroy() {} };
  }
  if (encoding === "identity") return { write: emitChunk, end: onEnd, destroy() {} };

  const onDecodeError = () => onProblem(createProblem("content-encoding"));
  let encodedByteCount = 0;
  // Created at the first byte, because a 202 or 304 may have a Content-Encoding and no body.
  let decompressor: Transform | undefined;
  return {
    write(chunk) {
      const input = encoding === "br" && encodedByteCount === 0 ? limitBrotliWindow(chunk, maxBytes) : chunk;
      encodedByteCount += chunk.length;
      if (encodedByteCount > maxEncodedBytes) return onProblem(createTooLargeProblem(maxBytes));
      decompressor ??= DECOMPRESSORS.get(encoding)?.()
        .on("data", emitChunk)
        .on("end", onEnd)
        .on("error", onDecodeError);
      if (decompressor) decompressor.write(input);
      else onDecodeError();
    },
    end: () => (decompressor ? decompressor.end() : onEnd()),
    destroy: () => decompressor?.destroy(),
  };
}

/**
 * Brotli fills its window (up to 16 MB) before it emits output, so each decompression bomb would allocate that much.
 * Output that fits in the window decodes identically at any window size, which the first byte sets (RFC 7932 §9.1).
 */
function limitBrotliWindow(firstChunk: Buffer, maxBytes: number): Buffer {
  const firstByte = firstChunk[0] ?? 0;
  const declaredBits = firstByte & 1 ? 17 + ((firstByte >> 1) & 7) : 16;
  const requiredBits = Math.max(18, Math.ceil(Math.log2(maxBytes + 16)));
  if (declaredBits <= requiredBits) return firstChunk;
  return Buffer.concat([Uint8Array.of((firstByte & 0xf1) | ((requiredBits - 17) << 1)), firstChunk.subarray(1)]);
}

function createTooLargeProblem(maxBytes: number): Problem {
  const limit = maxBytes >= MB ? `${maxBytes / MB} MB` : `${Math.ceil(maxBytes / KB)} KB`;
  return createProblem("too-large", { message: `The response is larger than the limit of ${limit}.` });
}
