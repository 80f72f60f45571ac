import type { JsonWebKey } from "node:crypto";
import { limits } from "../../schemas/rules/limits.ts";
import type { HttpClient } from "../http/http-client.ts";
import type { FindIssuerKeys } from "./access-token-verifier.ts";
import { fetchIssuerKeys } from "./issuer-keys.ts";
import { KeyDiscoveryError } from "./key-documents.ts";

export interface IssuerKeyCacheDependencies {
  issuer: string;
  httpClient: HttpClient;
  now(): number;
  onError?(error: unknown): void;
}

/**
 * An in-memory cache of the issuer's keys. It fetches again after limits.keyRefreshIntervalMs or for an unknown kid,
 * at most once per limits.keyRefetchMs, and serves the cached keys through an outage of up to limits.keyStaleMs.
 */
export function createIssuerKeyCache({ issuer, httpClient, now, onError }: IssuerKeyCacheDependencies): FindIssuerKeys {
  let keys: JsonWebKey[] = [];
  let fetchedAt = Number.NEGATIVE_INFINITY;
  let attemptedAt = Number.NEGATIVE_INFINITY;
  let lastFetch = Promise.resolve();

  async function refreshKeys(): Promise<void> {
    attemptedAt = now();
    try {
      keys = await fetchIssuerKeys(httpClient, issuer);
      fetchedAt = now();
    } catch (error) {
      if (error instanceof KeyDiscoveryError) keys = [];
      onError?.(error);
    }
  }

  return async (kid) => {
    const isCached = keys.some((key) => kid === undefined || key.kid === kid);
    if (!isCached || now() - fetchedAt >= limits.keyRefreshIntervalMs) {
      if (now() - attemptedAt >= limits.keyRefetchMs) lastFetch = refreshKeys();
      await lastFetch;
    }
    return now() - fetchedAt <= limits.keyStaleMs ? keys : [];
  };
}
