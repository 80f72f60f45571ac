import { getProxyForUrl } from "proxy-from-env";
import { IstoError } from "../../schemas/rules/errors.ts";

/** Returns a function that selects the proxy for a URL. `setting` is a proxy URL, `environment`, or undefined. */
export function createProxySelector(setting: string | undefined): (url: URL) => URL | undefined {
  if (setting !== "environment") {
    const proxyUrl = parseProxyUrl(setting);
    return () => proxyUrl;
  }
  // By convention a proxy without a scheme uses plain HTTP, but proxy-from-env assumes the scheme of the target.
  const { https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY } = process.env;
  const lacksScheme = !(https_proxy || HTTPS_PROXY || all_proxy || ALL_PROXY || "://").includes("://");
  return (url) => parseProxyUrl(getProxyForUrl(url.href).replace(lacksScheme ? "https://" : "", ""));
}

function parseProxyUrl(text: string | undefined): URL | undefined {
  if (!text) return undefined;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  // The message omits the value, which may contain a password.
  throw new IstoError("input", "The proxy is not an HTTP proxy: expected a URL such as http://proxy.example:3128.");
}
