import { createHash } from "node:crypto";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { type Segment, splitIntoSegments } from "../../domain/segments.ts";
import type { PublishedFile } from "../../domain/snapshot-head.ts";

const deflateRaw = promisify(zlib.deflateRaw);
const { Z_FINISH, Z_SYNC_FLUSH } = zlib.constants;

/** RFC 1952: DEFLATE, with no optional fields, no time and an unknown operating system. */
const GZIP_HEADER = Buffer.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
const CHUNKS_PER_BATCH = 64;

interface Chunk {
  bytes: Buffer;
  deflated: Buffer;
}

/** Serializes, hashes and compresses `{ ...header, [key]: items }` without blocking the event loop. */
export type FileSerializer = (header: object, items: readonly object[]) => Promise<PublishedFile>;

/** Only the segments that differ from the previous call's are serialized and compressed. Items must be immutable. */
export function createFileSerializer(key: string): FileSerializer {
  let chunksBySegment = new Map<Segment<object>, Chunk>();

  return async (header, items) => {
    const previousChunks = chunksBySegment;
    const nextChunks = new Map<Segment<object>, Chunk>();
    for (const segment of splitIntoSegments(items, previousChunks.keys())) {
      nextChunks.set(segment, previousChunks.get(segment) ?? (await encodeChunk(JSON.stringify(segment).slice(1, -1))));
    }
    chunksBySegment = nextChunks;
    const [opening, comma, closing] = await Promise.all([
      encodeChunk(`${JSON.stringify(header).slice(0, -1)},"${key}":[`),
      encodeChunk(","),
      encodeChunk("]}\n", Z_FINISH),
    ]);
    return joinChunks([opening, ...[...nextChunks.values()].flatMap((chunk) => [comma, chunk]).slice(1), closing]);
  };
}

/** Z_SYNC_FLUSH ends the output at a byte boundary without a final block, so that more output can follow it. */
async function encodeChunk(text: string, finishFlush: number = Z_SYNC_FLUSH): Promise<Chunk> {
  const bytes = Buffer.from(text);
  return { bytes, deflated: await deflateRaw(bytes, { level: 4, finishFlush }) };
}

async function joinChunks(chunks: Chunk[]): Promise<PublishedFile> {
  const hash = createHash("sha256");
  let [checksum, byteCount] = [0, 0];
  for await (const batch of iterateInBatches(chunks, CHUNKS_PER_BATCH)) {
    for (const { bytes } of batch) {
      hash.update(bytes);
      checksum = zlib.crc32(bytes, checksum);
      byteCount += bytes.length;
    }
  }
  const gzipTrailer = Buffer.alloc(8);
  gzipTrailer.writeUInt32LE(checksum, 0);
  gzipTrailer.writeUInt32LE(byteCount, 4);
  let body: Buffer | undefined;
  return {
    sha256: hash.digest("hex"),
    gzip: Buffer.concat([GZIP_HEADER, ...chunks.map(({ deflated }) => deflated), gzipTrailer]),
    // Most clients accept gzip, so this copy is made on first use.
    get body() {
      body ??= Buffer.concat(chunks.map(({ bytes }) => bytes));
      return body;
    },
  };
}
