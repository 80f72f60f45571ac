import { constants, deflateSync, inflateSync } from "node:zlib";
import type { ActiveServer } from "../../discovery/registry/result.ts";
import { iterateInBatches } from "../../util/iterate-in-batches.ts";

/** Servers share their equal arrays (`createEntryInterner`), so each array is stored once. */
interface ServerTable {
  arrays: string[][];
  /** The numbers are indexes of `arrays`. */
  rows: [
    host: string,
    operator: string,
    url: string,
    checkedAt: string,
    countries: number,
    categories: number,
    languages: number,
    profiles: number,
    tools: number,
  ][];
}

const SERVERS_PER_PAGE = 2500;

/**
 * Returns the stored form of a list: compressed tables in base64. Its record is written atomically, yet stays small
 * enough to read and parse at once, and each page takes only a few milliseconds.
 */
export async function encodeServerPages(servers: readonly ActiveServer[]): Promise<string[]> {
  const pages: string[] = [];
  for await (const batch of iterateInBatches(servers, SERVERS_PER_PAGE)) {
    const json = JSON.stringify(encodeServerTable(batch));
    pages.push(deflateSync(json, { level: constants.Z_BEST_SPEED }).toString("base64"));
  }
  return pages;
}

/** Rejects if a page is corrupt. */
export async function decodeServerPages(pages: readonly string[]): Promise<ActiveServer[]> {
  const servers: ActiveServer[] = [];
  for await (const [page = ""] of iterateInBatches(pages, 1)) {
    servers.push(...decodeServerTable(JSON.parse(inflateSync(Buffer.from(page, "base64")).toString())));
  }
  return servers;
}

function encodeServerTable(servers: readonly ActiveServer[]): ServerTable {
  const indexByArray = new Map<string[], number>();
  function getIndex(array: string[]): number {
    if (!indexByArray.has(array)) indexByArray.set(array, indexByArray.size);
    return indexByArray.get(array) as number;
  }
  const rows: ServerTable["rows"] = servers.map((server) => [
    server.host,
    server.operator,
    server.url,
    server.checkedAt ?? "",
    getIndex(server.countries),
    getIndex(server.categories),
    getIndex(server.languages),
    getIndex(server.profiles),
    getIndex(server.tools),
  ]);
  return { arrays: [...indexByArray.keys()], rows };
}

function decodeServerTable({ arrays, rows }: ServerTable): ActiveServer[] {
  // Array destructuring is avoided, because this runs for every row before the JIT compiles it.
  return rows.map((row) => ({
    host: row[0],
    operator: row[1],
    url: row[2],
    checkedAt: row[3],
    countries: arrays[row[4]] as string[],
    categories: arrays[row[5]] as string[],
    languages: arrays[row[6]] as string[],
    profiles: arrays[row[7]] as string[],
    tools: arrays[row[8]] as string[],
  }));
}
