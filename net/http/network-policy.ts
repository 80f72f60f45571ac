import { isIP } from "node:net";
import { getErrorCode, getErrorMessage } from "../../schemas/rules/errors.ts";
import { isLocalhost, isLoopbackUrl } from "../../schemas/rules/hosts.ts";
import { createProblem } from "../../schemas/rules/problems.ts";
import { isPublicAddress } from "./addresses.ts";
import { createCidrMatcher } from "./cidr.ts";
import { createDnsLookup, type Lookup, lookupWithSystemResolver } from "./dns-lookup.ts";
import { NetworkError } from "./network-error.ts";
import { createProxySelector } from "./proxy-selector.ts";
import { getSocketHost, type UrlPolicy, validateUrl } from "./url-policy.ts";

/**
 * Where the client runs.
 * - `library`: the system resolver, and public addresses only.
 * - `personal`: a person's computer. Also allows the range of fake-IP proxies and trusts the system's CA store.
 * - `registry`: a server that checks many hosts. Queries DNS directly, unless `allowNetwork` is set.
 */
export type NetworkProfile = "personal" | "library" | "registry";

/** Fake-IP proxies such as Clash and Surge resolve every name into this range (RFC 2544). */
const isFakeIpAddress = createCidrMatcher(["198.18.0.0/15"]);

export interface NetworkPolicyOptions {
  /** Defaults to `library`. */
  profile?: NetworkProfile | undefined;
  /** CIDR ranges that may be contacted although they are not public. */
  allowNetwork?: readonly string[] | undefined;
  /** A proxy URL, or `environment` for `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`. Defaults to no proxy. */
  proxy?: string | undefined;
  lookup?: Lookup | undefined;
}

/** Decides which URLs may be requested, and through which proxy or at which addresses. */
export interface NetworkPolicy {
  profile: NetworkProfile;
  validateUrl(url: string, urlPolicy: UrlPolicy): URL;
  /** A proxy resolves names itself, so `resolveAddresses` does not apply to a proxied request. */
  selectProxy(url: URL): URL | undefined;
  /** Resolves `host` to the addresses that `urlPolicy` allows, and rejects if there are none. */
  resolveAddresses(host: string, urlPolicy: UrlPolicy): Promise<string[]>;
  isUrlBlocked(url: string, urlPolicy: UrlPolicy): Promise<boolean>;
  cancelLookups(): void;
}

export function createNetworkPolicy(options: NetworkPolicyOptions): NetworkPolicy {
  const { profile = "library", allowNetwork = [] } = options;
  const isAllowedAddress = createCidrMatcher(allowNetwork);
  const selectProxy = createProxySelector(options.proxy);
  // Private networks often depend on the hosts file and search domains, which only the system resolver reads.
  const dns = profile === "registry" && allowNetwork.length === 0 ? createDnsLookup() : undefined;

  const isPermittedAddress = (address: string): boolean =>
    isPublicAddress(address) || isAllowedAddress(address) || (profile === "personal" && isFakeIpAddress(address));

  const policy: NetworkPolicy = {
    profile,
    validateUrl: (url, urlPolicy) => validateUrl(url, urlPolicy, isAllowedAddress),
    // Through a proxy, a loopback URL would reach the proxy's own machine.
    selectProxy: (url) => (isLoopbackUrl(url) ? undefined : selectProxy(url)),

    async resolveAddresses(host, urlPolicy) {
      if (urlPolicy === "trusted") return lookUpHost(host, options.lookup ?? lookupWithSystemResolver);
      const addresses = await lookUpHost(host, options.lookup ?? dns?.lookup ?? lookupWithSystemResolver);
      const permittedAddresses = addresses.filter(isPermittedAddress);
      if (permittedAddresses.length > 0) return permittedAddresses;
      // The message omits the addresses, because a submitter could map the private network with them.
      throw new NetworkError(createProblem("address-refused", { message: `${host} has no public address.` }));
    },

    async isUrlBlocked(text, urlPolicy) {
      try {
        const url = policy.validateUrl(text, urlPolicy);
        if (!policy.selectProxy(url)) await policy.resolveAddresses(getSocketHost(url), urlPolicy);
        return false;
      } catch (error) {
        return !(error instanceof NetworkError && error.problem.code === "dns");
      }
    },

    cancelLookups: () => dns?.cancel(),
  };
  return policy;
}

async function lookUpHost(host: string, lookup: Lookup): Promise<string[]> {
  if (isIP(host)) return [host];
  if (isLocalhost(host.replace(/\.$/, ""))) return ["127.0.0.1", "::1"];
  try {
    const addresses = await lookup(host);
    if (addresses.length === 0) throw new Error("no address");
    return addresses;
  } catch (cause) {
    const message = `${host} does not resolve (${getErrorCode(cause) ?? getErrorMessage(cause)}).`;
    throw new NetworkError(createProblem("dns", { message }), { cause });
  }
}
