import fc from "fast-check";
import { expect, it } from "vitest";
import { createEventStreamReader } from "../../../../net/mcp/event-stream.ts";

function readInChunks(bytes, splitPoints) {
  const messages = [];
  const readChunk = createEventStreamReader({ onMessage: (message) => messages.push(message) });
  const offsets = [0, ...splitPoints.map((point) => point % (bytes.length + 1)).sort((a, b) => a - b)];
  for (const [index, start] of offsets.entries()) readChunk(bytes.subarray(start, offsets[index + 1]));
  return messages;
}

it("yields the same messages for any line ending, padding and chunk boundaries", () => {
  const message = fc.record({ id: fc.nat(), result: fc.string({ unit: "grapheme" }) }, { noNullPrototype: true });
  const padding = fc.constantFrom(
    "",
    ": ping\n\n",
    "id: 1\ndata:\n\n",
    "event: other\ndata: {}\n\n",
    "event: message\n",
  );
  fc.assert(
    fc.property(
      fc.array(fc.tuple(padding, message)),
      fc.constantFrom("", "\ufeff"),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.array(fc.nat(), { size: "large" }),
      (events, byteOrderMark, lineEnding, splitPoints) => {
        const stream = events.map(
          ([prefix, body]) => `${prefix}${JSON.stringify(body, null, 1).replace(/^(?=[{} ])/gm, "data: ")}\n\n`,
        );
        const bytes = Buffer.from(byteOrderMark + stream.join("").replaceAll("\n", lineEnding));
        expect(readInChunks(bytes, splitPoints)).toEqual(events.map(([, body]) => body));
      },
    ),
  );
});

it("reads the next event after arbitrary bytes", () => {
  fc.assert(
    fc.property(fc.uint8Array({ size: "large" }), fc.array(fc.nat()), (randomBytes, splitPoints) => {
      const bytes = Buffer.concat([randomBytes, Buffer.from('\n\n\ndata: {"id":1}\n\n')]);
      expect(readInChunks(bytes, splitPoints).at(-1)).toEqual({ id: 1 });
    }),
  );
});
