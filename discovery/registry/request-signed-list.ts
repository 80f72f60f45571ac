import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import type { HttpClient } from "../../net/http/http-client.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { assertSignedHash, type SignedClaims } from "./pin.ts";
import type { RegistryDocument } from "./read.ts";
import { requireBody } from "./request-file.ts";
import { requestList } from "./request-list.ts";
import type { LogVerifier } from "./verify-download.ts";

export interface SignedListRequest<MappedEntry> {
  registryUrl: string;
  claims: SignedClaims;
  /** Present if the pin has witnesses. */
  logVerifier: LogVerifier | undefined;
  mapEntry(entry: Entry): MappedEntry;
  shouldRetainBytes: boolean;
  /** Whether a 404 response resolves to `undefined` instead of rejecting. */
  isOptional: boolean;
  signal: AbortSignal | undefined;
}

/** Requests the list by the hash in `claims`. No part of it is returned unless the hash and the log confirm it. */
export async function requestSignedList<MappedEntry>(
  httpClient: HttpClient,
  request: SignedListRequest<MappedEntry>,
): Promise<{ document: RegistryDocument<MappedEntry>; gzip?: Uint8Array } | undefined> {
  const { registryUrl, claims, logVerifier, mapEntry, shouldRetainBytes, isOptional, signal } = request;
  const url = new URL(`snapshots/${claims.registry}.json`, registryUrl).href;
  const hash = createHash("sha256");
  const compressor = shouldRetainBytes ? createGzip() : undefined;
  const pendingGzip = compressor && buffer(compressor);
  const onBodyChunk = (chunk: Uint8Array): void => {
    hash.update(chunk);
    compressor?.write(chunk);
  };
  const response = await requestList(httpClient, { url, signal, onBodyChunk }, (entry) => ({
    id: entry.id,
    objectHash: logVerifier?.hashEntry(entry) ?? "",
    mappedEntry: mapEntry(entry),
  })).finally(() => compressor?.end());
  if (response.status === 404 && isOptional) return undefined;
  requireBody(response, "the signed list");
  assertSignedHash(hash.digest("hex"), claims);

  const { entries, ...metadata } = response.getDocument();
  await logVerifier?.verifyEntries(entries);
  return { document: { ...metadata, entries: entries.map(({ mappedEntry }) => mappedEntry) }, gzip: await pendingGzip };
}
