import { brotliCompressSync, constants } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { createBodyDecoder } from "../../../../net/http/body-decoder.ts";

const MAX_BYTES = 256 * 1024;

const compressBrotli = (bytes, windowBits, quality) =>
  brotliCompressSync(bytes, {
    params: { [constants.BROTLI_PARAM_LGWIN]: windowBits, [constants.BROTLI_PARAM_QUALITY]: quality },
  });

const decodeBrotli = (encoded) =>
  new Promise((resolve) => {
    const chunks = [];
    const decoder = createBodyDecoder({ headers: { "content-encoding": "br" } }, MAX_BYTES, {
      onData: (chunk) => chunks.push(chunk),
      onEnd: () => resolve(Buffer.concat(chunks).toString()),
      onProblem: ({ code }) => resolve(code),
    });
    decoder.write(encoded.subarray(0, 1));
    decoder.write(encoded.subarray(1));
    decoder.end();
  });

it("§9.2: brotli up to the limit decodes the same whatever window it declares", async () => {
  const padding = fc.constantFrom(0, 70_000, MAX_BYTES);
  await fc.assert(
    fc.asyncProperty(
      fc.lorem({ maxCount: 50 }),
      padding,
      fc.integer({ min: 10, max: 24 }),
      async (words, paddedLength, windowBits) => {
        // The suffix refers back across the padding, and to brotli's dictionary of English words.
        const suffix = `${words} information available`;
        const text = words.padEnd(paddedLength - suffix.length, "-") + suffix;
        expect(await decodeBrotli(compressBrotli(text, windowBits, 5))).toBe(text);
      },
    ),
    { numRuns: 60 },
  );
});

it("§9.2: a brotli bomb is stopped long before its 16 MB window is full", async () => {
  // If the decoder reached the corrupt last byte, it would report content-encoding instead.
  const bomb = compressBrotli(`${"-".repeat(8_000_000)} and then a few more words`, 24, 4);
  expect(await decodeBrotli(Buffer.concat([bomb.subarray(0, -1), Buffer.alloc(64, 0xff)]))).toBe("too-large");
});
