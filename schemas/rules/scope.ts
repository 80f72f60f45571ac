import { getDomain } from "tldts";
import { getHostname, getUrlError } from "./hosts.ts";

/** Returns the registrable domain (eTLD+1) of `host`, or `host` itself if it is a public suffix. */
export function getRegistrableDomain(host: string): string {
  return getDomain(host, { allowPrivateDomains: true, extractHostname: false }) ?? host;
}

/** §2.2: whether the holder at `host` may declare `serverUrl`. */
export function isInScope(host: string, serverUrl: string): boolean {
  const url = URL.parse(serverUrl);
  if (!url || getUrlError(url)) return false;
  const serverHost = getHostname(url);
  if (serverHost === host) return true;
  const baseDomain = host.replace(/^www\./, "");
  // Without the registrable domain comparison, www.github.io could declare any site on github.io.
  return (
    (serverHost === baseDomain || serverHost.endsWith(`.${baseDomain}`)) &&
    getRegistrableDomain(serverHost) === getRegistrableDomain(host)
  );
}
