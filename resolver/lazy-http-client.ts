import type { HttpClient } from "../net/http/http-client.ts";
import type { ResolverOptions } from "./types.ts";

/** Imports the HTTP client on first use, because a cached list needs none and undici is slow to load. */
export function createLazyHttpClient({ allowNetwork, proxy, networkProfile, timeouts }: ResolverOptions) {
  let httpClient: Promise<HttpClient> | undefined;
  return {
    getHttpClient(): Promise<HttpClient> {
      httpClient ??= import("../net/http/http-client.ts").then(({ createHttpClient }) =>
        createHttpClient({ allowNetwork, proxy, profile: networkProfile, timeouts }),
      );
      return httpClient;
    },
    async closeHttpClient(): Promise<void> {
      await (await httpClient?.catch(() => undefined))?.close();
    },
  };
}
