import type { HttpClient } from "../../net/http/http-client.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import type { CacheValidators, DownloadOptions } from "./download-options.ts";
import { assertCurrent, MAX_SIGNATURE_BYTES, type SignedClaims, verifySignature } from "./pin.ts";
import { getAgeMs, getConditionalHeaders, requestFile, requireBody } from "./request-file.ts";
import type { Source } from "./source.ts";
import type { LogVerifier } from "./verify-download.ts";

export interface VerifiedSignature {
  claims: SignedClaims;
  validators: CacheValidators;
  ageMs: number;
  jws?: string;
  logVerifier?: LogVerifier;
}

export async function fetchSignature(
  httpClient: HttpClient,
  source: Source,
  previous: CacheValidators | undefined,
  { now, getMinSequence, signal, onData }: DownloadOptions,
): Promise<VerifiedSignature> {
  const url = new URL("registry.jws", source.url).href;
  const conditionalHeaders = previous?.conditions;
  const response = await requestFile(httpClient, {
    url,
    maxBytes: MAX_SIGNATURE_BYTES,
    conditionalHeaders,
    signal,
    onData,
  });
  const unchanged = response.status === 304 ? previous : undefined;
  const claims =
    unchanged?.signed ?? (await verifySignature(requireBody(response, "its signature, registry.jws,"), source.keys));

  const previousSequence = previous?.signed?.key === claims.key ? previous.signed.sequence : 0;
  assertCurrent(claims, Math.max(previousSequence, (await getMinSequence?.(claims.key)) ?? 0), now);
  const { logKey } = claims;
  const validators = unchanged ?? {
    conditions: getConditionalHeaders(response),
    signed: claims,
    ...(logKey && { logKey }),
  };
  return { claims, validators, ageMs: getAgeMs(response), jws: decodeText(response.body).trim() };
}

/** The proof contains the signature of the last cosigned list, so it replaces the request for `registry.jws`. */
export async function fetchProof(
  httpClient: HttpClient,
  source: Required<Source>,
  options: DownloadOptions,
): Promise<VerifiedSignature> {
  const url = new URL("registry.tlog-proof", source.url).href;
  const [response, { verifyLatestProof, createLogVerifier }] = await Promise.all([
    requestFile(httpClient, { url, maxBytes: MAX_SIGNATURE_BYTES, signal: options.signal, onData: options.onData }),
    import("./verify-download.ts"),
  ]);
  const proof = requireBody(response, "its proof, registry.tlog-proof,");
  const { signed, witnessed } = await verifyLatestProof(proof, source, options);
  return {
    claims: signed,
    validators: { conditions: {}, signed, witnessed },
    ageMs: getAgeMs(response),
    logVerifier: createLogVerifier(witnessed),
  };
}
