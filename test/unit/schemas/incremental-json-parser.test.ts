import fc from "fast-check";
import { expect, it } from "vitest";
import { createIncrementalJsonParser } from "../../../schemas/rules/incremental-json-parser.ts";
import { createChunkDecoder, decodeText, parseJson } from "../../../schemas/rules/json.ts";
import { isObject } from "../../../schemas/rules/shape.ts";

const mapItem = (item, index) => ({ item, index });

function splitIntoChunks(input, chunkSizes) {
  const chunks = [];
  for (let offset = 0; offset < input.length; offset += chunks.at(-1).length) {
    chunks.push(input.slice(offset, offset + chunkSizes[chunks.length % chunkSizes.length]));
  }
  return chunks;
}

function parseChunks(chunks) {
  const parser = createIncrementalJsonParser(mapItem);
  for (const chunk of chunks) parser.write(chunk);
  return parser.end();
}

/** `parseJson` is `JSON.parse` with the error messages that users see. */
function parseInOneCall(text) {
  const root = parseJson(text);
  if (!isObject(root)) return root;
  return Object.fromEntries(
    Object.entries(root).map(([key, value]) => [key, Array.isArray(value) ? value.map(mapItem) : value]),
  );
}

function getOutcome(parse) {
  try {
    return { json: JSON.stringify(parse()) };
  } catch ({ name, message }) {
    return { name, message };
  }
}

const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 400 })), {
  minLength: 1,
});
const whitespace = fc.constantFrom("", "", " ", "\n", "\r\n  ", "\r", "\t");
const padded = (token) => fc.tuple(whitespace, token, whitespace).map((parts) => parts.join(""));
const delimiterString = fc.string({ unit: fc.constantFrom(...'"\\,[]{}:ž😀') }).map((text) => JSON.stringify(text));
const item = padded(fc.oneof(fc.json({ maxDepth: 2 }), delimiterString, fc.constantFrom("0", "1", "[0,1]", "1e999")));
const array = fc.array(item, { maxLength: 6 }).map((items) => `[${items.join(",")}]`);
const key = fc.constantFrom('"entries"', '"entri\\u0065s"', '"holders"', '"__proto__"', '"0"', '"a\\"["');
const member = fc.tuple(padded(key), padded(fc.oneof(array, array, item))).map((parts) => parts.join(":"));
const object = padded(fc.array(member, { maxLength: 4 }).map((members) => `{${members.join(",")}}`));
const validText = fc.oneof({ arbitrary: object, weight: 8 }, { arbitrary: fc.oneof(array, item), weight: 1 });
const insertion = fc.constantFrom("", ...'"\\,[]{}:0 \n\u00a0\ufeff\0', ",,", "],[", "// a\n", "[]", "}{");
const mutatedText = fc
  .tuple(validText, fc.array(fc.tuple(fc.nat(), fc.nat(2), insertion), { minLength: 1, maxLength: 2 }))
  .map(([text, edits]) =>
    edits.reduce((result, [position, deleteCount, inserted]) => {
      const offset = position % (result.length + 1);
      return result.slice(0, offset) + inserted + result.slice(offset + deleteCount);
    }, text),
  );
const truncatedText = fc.tuple(validText, fc.nat()).map(([text, length]) => text.slice(0, length % text.length));

it.each([
  ["valid", validText],
  ["mutated", mutatedText],
  ["truncated", truncatedText],
])("returns the value or the error of JSON.parse for %s text in any chunks", (_, texts) => {
  const property = fc.property(texts, chunkSizes, (text, sizes) => {
    expect(getOutcome(() => parseChunks(splitIntoChunks(text, sizes)))).toEqual(getOutcome(() => parseInOneCall(text)));
  });
  fc.assert(property, { numRuns: 400 });
});

it.each(["[1,]", "[,]", "[,1]", "[1,,2]", "[1 2,3]", "[1,2}", "[1,\n2,\n]", "[1,2]]", "[1,2],", "[1,2", '[1,"a]'])(
  "rejects the array %j with the message of parseJson, at every chunk size",
  (arrayText) => {
    const text = `{"entries":${arrayText}}`;
    const expected = getOutcome(() => parseJson(text));
    expect(expected.message).toMatch(/not valid JSON/);
    for (let size = 1; size <= text.length; size++) {
      expect(getOutcome(() => parseChunks(splitIntoChunks(text, [size])))).toEqual(expected);
    }
  },
);

it("maps each item as soon as the comma after it has arrived", () => {
  const items = [];
  const parser = createIncrementalJsonParser((item) => items.push(item));
  parser.write('{"entries":[{"a":[1,2]},"b",{"c"');
  expect(items).toEqual([{ a: [1, 2] }, "b"]);
});

it.each([
  ["containers", "[".repeat(100_000), 21],
  ["fields", ",".repeat(100_000), 41],
])("counts the limit on %s across chunks", (_, chunk, chunkCount) => {
  expect(() => parseChunks(['{"entries":[[', ...Array(chunkCount).fill(chunk)])).toThrow("limit of 2000000 objects");
});

it("decodes bytes in any chunks like decodeText", () => {
  const byteOrderMark = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb]);
  const characterBytes = fc.oneof(
    byteOrderMark,
    fc.array(fc.nat(255), { maxLength: 3 }),
    fc
      .tuple(fc.constantFrom("a", "ž", "€", "😀", "\ud83d"), fc.constantFrom("utf8", "utf16le"))
      .map((args) => [...Buffer.from(...args)]),
  );
  const property = fc.property(byteOrderMark, fc.array(characterBytes), chunkSizes, (prefix, characters, sizes) => {
    const bytes = Uint8Array.from([...prefix, ...characters.flat()]);
    const decoder = createChunkDecoder();
    expect(splitIntoChunks(bytes, sizes).map(decoder.write).join("") + decoder.end()).toBe(decodeText(bytes));
  });
  fc.assert(property, { numRuns: 1000 });
});
