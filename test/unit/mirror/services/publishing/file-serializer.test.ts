import { hash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { MAX_SEGMENT_LENGTH } from "../../../../../mirror/domain/segments.ts";
import { createFileSerializer } from "../../../../../mirror/services/publishing/file-serializer.ts";

const createItems = (length) => Array.from({ length }, (_, index) => ({ name: `Žilina 🚗 "${index}"` }));

it("produces the JSON, its hash and a valid gzip stream, whatever it serialized before", async () => {
  const serialize = createFileSerializer("entries");
  const items = createItems(1000);
  const lists = [[], items, items, items.slice(1), items.with(500, {}), [{}, ...items, {}], items.slice(0, 1), []];
  for (const [version, entries] of lists.entries()) {
    const { body, gzip, sha256 } = await serialize({ version }, entries);
    const expected = `${JSON.stringify({ version, entries })}\n`;
    expect([body.toString(), gunzipSync(gzip).toString(), sha256]).toEqual([
      expected,
      expected,
      hash("sha256", expected),
    ]);
  }
});

it("serializes only the segment of a changed item", async () => {
  let serializedCount = 0;
  const items = Array.from({ length: 20 * MAX_SEGMENT_LENGTH }, () => ({ toJSON: () => ++serializedCount }));
  const serialize = createFileSerializer("entries");
  await serialize({ version: 1 }, items);
  serializedCount = 0;
  await serialize({ version: 2 }, items.with(1000, {}));
  expect(serializedCount).toBe(MAX_SEGMENT_LENGTH - 1);
});
