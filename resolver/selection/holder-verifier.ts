import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import {
  createUnavailableResult,
  type FindResult,
  type Holder,
  type Unavailable,
} from "../../discovery/registry/result.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { Refusal } from "../intents/refusal.ts";
import type { NotChosenResolution } from "./types.ts";
import type { VerificationFailure } from "./verify-descriptor.ts";

export interface HolderVerifier {
  /** Rejects with a `Refusal` unless the registry still lists `holder` and its descriptor confirms the entry. */
  verify(holder: Holder, query: Query, signal?: AbortSignal): Promise<void>;
  /** Like `verify`, but resolves to the failure. */
  findFailure(
    holder: Holder,
    query: Query,
    signal?: AbortSignal,
  ): Promise<NotChosenResolution | Unavailable | undefined>;
  markFailed(holder: Holder): void;
  /** Whether the last verification of `holder` in this process was refused. */
  hasFailed(holder: Holder): boolean;
}

interface VerifierDependencies {
  findConfiguredHolders(query: Query): Holder[];
  /** Revalidates the list and matches `query`. Resolves to `undefined` if no registry is configured. */
  findListedHolders(query: Query, signal?: AbortSignal): Promise<FindResult | undefined>;
  getHttpClient(): Promise<HttpClient>;
}

export function createHolderVerifier(dependencies: VerifierDependencies): HolderVerifier {
  const { findConfiguredHolders, findListedHolders, getHttpClient } = dependencies;
  const failedUrls = new Set<string>();

  async function checkListing(
    holder: Holder,
    query: Query,
    signal?: AbortSignal,
  ): Promise<VerificationFailure | undefined> {
    const result = await findListedHolders(query, signal);
    if (!result || containsHolder(result.holders, holder)) return undefined;
    return result.outcome === "unavailable"
      ? { code: "holder-unreachable", reason: `its listing could not be confirmed. ${result.message}` }
      : { code: "holder-changed", reason: "the registry does not list it as active for this query." };
  }

  async function checkDescriptor(holder: Holder, query: Query, signal?: AbortSignal) {
    // Loaded on first use, because the schema validator and the public suffix list would delay the start of the proxy.
    const [{ verifyDescriptor }, httpClient] = await Promise.all([import("./verify-descriptor.ts"), getHttpClient()]);
    return verifyDescriptor(httpClient, holder, query, signal);
  }

  async function verify(holder: Holder, rawQuery: Query, signal?: AbortSignal): Promise<void> {
    const query = parseQuery(rawQuery);
    // The embedding host's configuration is authoritative for its own servers.
    if (containsHolder(findConfiguredHolders(query), holder)) return;
    const failures = await Promise.all([checkDescriptor(holder, query, signal), checkListing(holder, query, signal)]);
    const failure = failures.find((candidate) => candidate?.code === "holder-changed") ?? failures.find(Boolean);
    if (!failure) return void failedUrls.delete(holder.url);
    if (failure.code === "holder-changed") failedUrls.add(holder.url);
    throw new Refusal(failure.code, `Nothing was sent to ${sanitizeText(holder.host)}: ${failure.reason}`);
  }

  return {
    verify,
    async findFailure(holder, query, signal) {
      try {
        await verify(holder, query, signal);
        return undefined;
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof IstoError) || error.kind === "input") throw error;
        const { kind, message } = error;
        return kind === "refused" ? { outcome: "refused", message } : createUnavailableResult(message);
      }
    },
    markFailed: (holder) => void failedUrls.add(holder.url),
    hasFailed: (holder) => failedUrls.has(holder.url),
  };
}

function containsHolder(holders: readonly Holder[], { url, host }: Holder): boolean {
  return holders.some((holder) => holder.url === url && holder.host === host);
}
