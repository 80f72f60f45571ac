// Tile paths and entry bundles as defined in c2sp.org/tlog-tiles.
import { concatBytes } from "@noble/hashes/utils.js";
import { createLogFormatError } from "./encoding.ts";

/** The number of hashes or entries in a full tile. */
export const TILE_WIDTH = 256;

const LENGTH_PREFIX_BYTES = 2;
const MAX_ENTRY_BYTES = 0xffff;
const TILE_PATH = /^tile\/(entries|\d{1,2})\/((?:x\d{3}\/){0,4}\d{3})(?:\.p\/(\d{1,3}))?$/;

export interface TileId {
  /** `entries` is the bundle of the leaves that the level 0 tile hashes. */
  level: number | "entries";
  index: number;
  /** From 1 to `TILE_WIDTH`. */
  width: number;
}

/** The tile at `level` and `index` as it is in a tree of `treeSize` leaves. Its width is 0 if it does not exist. */
export function getTileId(level: TileId["level"], index: number, treeSize: number): TileId {
  const itemCount = level === "entries" ? treeSize : Math.floor(treeSize / TILE_WIDTH ** level);
  return { level, index, width: Math.min(Math.max(itemCount - index * TILE_WIDTH, 0), TILE_WIDTH) };
}

/** The path below the log's URL prefix, such as `tile/0/x001/x234/067.p/8`. */
export function formatTilePath({ level, index, width }: TileId): string {
  const digits = String(index);
  const segments = digits.padStart(Math.ceil(digits.length / 3) * 3, "0").replace(/\d{3}(?!$)/g, "x$&/");
  return `tile/${level}/${segments}${width === TILE_WIDTH ? "" : `.p/${width}`}`;
}

/** Accepts only the canonical path of a tile. */
export function parseTilePath(path: string): TileId | undefined {
  const [, level, segments, width = TILE_WIDTH] = TILE_PATH.exec(path) ?? [];
  if (!level || !segments) return undefined;
  const id: TileId = {
    level: level === "entries" ? level : Number(level),
    index: Number(segments.replace(/\D/g, "")),
    width: Number(width),
  };
  return id.width >= 1 && id.width <= TILE_WIDTH && formatTilePath(id) === path ? id : undefined;
}

export function encodeEntryBundle(entries: Uint8Array[]): Uint8Array {
  return concatBytes(
    ...entries.flatMap((entry) => {
      if (entry.length <= MAX_ENTRY_BYTES) return [Uint8Array.of(entry.length >> 8, entry.length), entry];
      throw createLogFormatError("entry", `${entry.length} bytes exceed the limit of ${MAX_ENTRY_BYTES}`);
    }),
  );
}

export function decodeEntryBundle(bundle: Uint8Array): Uint8Array[] {
  const entries: Uint8Array[] = [];
  for (let offset = 0; offset < bundle.length; ) {
    const start = offset + LENGTH_PREFIX_BYTES;
    offset = start + (bundle[offset] ?? 0) * 256 + (bundle[offset + 1] ?? 0);
    if (offset > bundle.length) throw createLogFormatError("entry bundle", `entry ${entries.length} is truncated`);
    if (entries.push(bundle.subarray(start, offset)) > TILE_WIDTH) {
      throw createLogFormatError("entry bundle", `it has more than ${TILE_WIDTH} entries`);
    }
  }
  return entries;
}
