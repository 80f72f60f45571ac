import type { HttpClient } from "../../net/http/http-client.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import type { CacheValidators, DownloadOptions } from "./download-options.ts";
import { fetchProof, fetchSignature } from "./fetch-signature.ts";
import type { SignedClaims } from "./pin.ts";
import type { RegistryDocument } from "./read.ts";
import { getAgeMs, getConditionalHeaders, requestFile, requireBody } from "./request-file.ts";
import { requestList } from "./request-list.ts";
import { requestSignedList } from "./request-signed-list.ts";
import type { Source } from "./source.ts";

export interface Download<MappedEntry = Entry> {
  /** Absent if the list of `options.previousValidators` is still current. */
  document?: RegistryDocument<MappedEntry>;
  validators: CacheValidators;
  /** The time that the response spent in HTTP caches. */
  ageMs: number;
  /** Set if the list changed only in its check times and was not downloaded. */
  isSkipped?: true;
  /** The signature and the compressed bytes of a list that was downloaded with `shouldRetainSignedFiles`. */
  signedFiles?: { jws: string; gzip: Uint8Array };
}

const MAX_SNAPSHOT_RETRY_COUNT = 2;
const CHANGE_SEQUENCE_HEADER = "isto-change-sequence";

/**
 * Downloads and verifies a list. Every failure is an `IstoError` of kind `unavailable` that names `source.url`.
 * `mapEntry` reduces each entry to what the caller retains. It runs before verification, so it must have no effects.
 */
export async function downloadRegistry<MappedEntry = Entry>(
  httpClient: HttpClient,
  source: Source,
  options: DownloadOptions,
  mapEntry = (entry: Entry) => entry as MappedEntry,
): Promise<Download<MappedEntry>> {
  try {
    return await (source.keys.length > 0 ? downloadSigned : downloadUnsigned)(httpClient, source, options, mapEntry);
  } catch (cause) {
    options.signal?.throwIfAborted();
    if (!(cause instanceof IstoError)) throw cause;
    throw new IstoError("unavailable", `The registry at ${source.url} can't be used. ${cause.message}`, { cause });
  }
}

async function downloadUnsigned<MappedEntry>(
  httpClient: HttpClient,
  { url }: Source,
  options: DownloadOptions,
  mapEntry: (entry: Entry) => MappedEntry,
): Promise<Download<MappedEntry>> {
  const { previousValidators: previous, skipIfSequenceUnchanged, signal, onData } = options;
  const request = { url, maxBytes: limits.registryBytes, conditionalHeaders: previous?.conditions, signal, onData };
  if (skipIfSequenceUnchanged && previous?.changeSequence) {
    const head = await requestFile(httpClient, { ...request, method: "HEAD" });
    const unchanged = { validators: previous, ageMs: getAgeMs(head) };
    if (head.status === 304) return unchanged;
    if (head.status === 200 && head.headers[CHANGE_SEQUENCE_HEADER] === previous.changeSequence) {
      return { ...unchanged, isSkipped: true };
    }
  }

  const response = await requestList(httpClient, request, mapEntry);
  const ageMs = getAgeMs(response);
  if (response.status === 304 && previous) return { validators: previous, ageMs };
  requireBody(response, "the list");
  const { [CHANGE_SEQUENCE_HEADER]: changeSequence, "isto-log-key": logKey } = response.headers;
  const validators = {
    conditions: getConditionalHeaders(response),
    ...(changeSequence && { changeSequence }),
    ...(logKey && { logKey }),
  };
  return { document: response.getDocument(), validators, ageMs };
}

/** The list is requested by the hash in the signature, so both belong to the same snapshot. */
async function downloadSigned<MappedEntry>(
  httpClient: HttpClient,
  source: Source,
  options: DownloadOptions,
  mapEntry: (entry: Entry) => MappedEntry,
  retryCount = 0,
): Promise<Download<MappedEntry>> {
  const { previousValidators, skipIfSequenceUnchanged, shouldRetainSignedFiles = false, signal } = options;
  const previous =
    previousValidators?.signed && source.keys.includes(previousValidators.signed.key) ? previousValidators : undefined;
  const { claims, validators, ageMs, jws, logVerifier } = source.log
    ? await fetchProof(httpClient, { ...source, log: source.log }, options)
    : await fetchSignature(httpClient, source, previous, options);
  // The cached list was compared only with the previous proof's digest.
  const reusableValidators = previous?.witnessed?.digest === validators.witnessed?.digest ? previous : undefined;
  if (claims.registry === reusableValidators?.signed?.registry) return { validators, ageMs };
  if (
    skipIfSequenceUnchanged &&
    reusableValidators?.signed &&
    hasSameChangeSequence(claims, reusableValidators.signed)
  ) {
    return { validators: reusableValidators, ageMs, isSkipped: true };
  }

  const list = await requestSignedList(httpClient, {
    registryUrl: source.url,
    claims,
    logVerifier,
    mapEntry,
    shouldRetainBytes: shouldRetainSignedFiles,
    // The snapshot may have been replaced between the two requests.
    isOptional: retryCount < MAX_SNAPSHOT_RETRY_COUNT,
    signal,
  });
  if (!list) return downloadSigned(httpClient, source, options, mapEntry, retryCount + 1);
  const { document, gzip } = list;
  return { document, validators, ageMs, ...(jws && gzip && { signedFiles: { jws, gzip } }) };
}

function hasSameChangeSequence(current: SignedClaims, previous: SignedClaims): boolean {
  return (
    current.key === previous.key &&
    current.changeSequence !== undefined &&
    current.changeSequence === previous.changeSequence
  );
}
