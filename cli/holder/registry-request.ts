import { parseSource, type Source } from "../../discovery/registry/source.ts";
import { createHttpClient, type RequestOptions } from "../../net/http/http-client.ts";
import type { HttpResponse } from "../../net/http/http-response.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { REFERENCE_REGISTRY } from "../../schemas/rules/protocol.ts";

/** Parses the values of `--registry`, of which there may be at most one. */
export function parseSingleSource([source = REFERENCE_REGISTRY, ...others]: string[]): Source {
  if (others.length > 0) throw new IstoError("input", "This command uses one registry: specify --registry once.");
  return parseSource(source);
}

export function requestFromRegistry(url: URL, options: Partial<RequestOptions> = {}): Promise<HttpResponse> {
  const httpClient = createHttpClient({ profile: "personal", proxy: "environment" });
  const headers = { accept: "application/json", ...options.headers };
  return httpClient
    .request(url.href, { urlPolicy: "trusted", maxBytes: limits.requestBodyBytes, ...options, headers })
    .finally(httpClient.close);
}
