import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { computeEntriesDigest } from "../log/list-digest.ts";
import { assertCurrent, MAX_SIGNATURE_BYTES, verifyHash, verifySignature } from "./pin.ts";
import { type RegistryDocument, readRegistryInBatches } from "./read.ts";
import type { Cosigner } from "./result.ts";
import { parseSource, type Source } from "./source.ts";
import { assertLoggedDigest, verifyListProof } from "./verify-witnessed.ts";

export interface FetchRegistryOptions {
  fetch?: typeof fetch;
  signal?: AbortSignal;
  /** Unix time in milliseconds. */
  now?: number;
}

export interface FetchedRegistry extends RegistryDocument {
  /** Whether a pinned key signed the list. */
  signed: boolean;
  /** Present if the pin has witnesses. */
  cosigners?: Cosigner[];
}

type FileReader = (path: string, maxBytes: number) => Promise<Uint8Array>;

/**
 * Downloads a list with `fetch`, and verifies it against the pin in `address`. It stores nothing, so unlike the
 * resolver it accepts any list whose signatures have not expired.
 */
export async function fetchRegistry(address: string, options: FetchRegistryOptions = {}): Promise<FetchedRegistry> {
  const source = parseSource(address);
  const readFile: FileReader = (path, maxBytes) => fetchFile(new URL(path, source.url), maxBytes, options);
  try {
    return await readVerifiedRegistry(source, readFile, options.now ?? Date.now());
  } catch (cause) {
    options.signal?.throwIfAborted();
    const message = `The registry at ${source.url} can't be used. ${getErrorMessage(cause)}`;
    throw new IstoError("unavailable", message, { cause });
  }
}

async function readVerifiedRegistry(source: Source, readFile: FileReader, now: number): Promise<FetchedRegistry> {
  const { url, keys, log } = source;
  if (keys.length === 0) {
    return { ...(await readRegistryInBatches(await readFile(url, limits.registryBytes))), signed: false };
  }
  const signature = await readFile(log ? "registry.tlog-proof" : "registry.jws", MAX_SIGNATURE_BYTES);
  const { signed, witnessed } = log
    ? await verifyListProof(decodeText(signature), { keys, log }, now)
    : { signed: await verifySignature(signature, keys), witnessed: undefined };
  assertCurrent(signed, 0, now);
  const list = await readFile(`snapshots/${signed.registry}.json`, limits.registryBytes);
  await verifyHash(list, signed);
  const document = await readRegistryInBatches(list);
  if (witnessed) assertLoggedDigest(computeEntriesDigest(document.entries), witnessed);
  return { ...document, signed: true, ...(witnessed && { cosigners: witnessed.cosigners }) };
}

async function fetchFile(url: URL, maxBytes: number, options: FetchRegistryOptions): Promise<Uint8Array> {
  const { fetch = globalThis.fetch, signal } = options;
  const timeoutSignal = AbortSignal.timeout(limits.registryFetchTimeoutMs);
  const response = await fetch(url, {
    redirect: "error",
    credentials: "omit",
    signal: signal ? AbortSignal.any([signal, timeoutSignal]) : timeoutSignal,
  });
  if (response.status !== 200) throw new Error(`The request for ${url.pathname} got HTTP ${response.status}.`);
  let byteCount = 0;
  const sizeLimiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) throw new Error(`${url.pathname} is larger than ${maxBytes} bytes.`);
      controller.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(response.body?.pipeThrough(sizeLimiter)).arrayBuffer());
}
