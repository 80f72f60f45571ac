import ipaddr from "ipaddr.js";
import { createCidrMatcher } from "../../../net/http/cidr.ts";
import { limits } from "../../../schemas/rules/limits.ts";

const LOOPBACK_CIDRS = ["127.0.0.0/8", "::1/128"];

/** An address range whose submissions are counted together. */
export interface ClientNetwork {
  cidr: string;
  /** Multiplies the per-client limits. */
  limitFactor: number;
}

/**
 * The networks of the peer or, behind loopback or a trusted proxy, of the last X-Forwarded-For hop.
 * Empty if the proxy forwards no address, because all of its clients would share one count.
 */
export function getClientNetworks(
  peerAddress: string | undefined,
  forwardedFor: string | undefined,
  trustedProxyCidrs: string[],
): ClientNetwork[] {
  const peer = parseAddress(peerAddress);
  const isProxy = createCidrMatcher([...LOOPBACK_CIDRS, ...trustedProxyCidrs]);
  const client = peer && isProxy(peer.toString()) ? parseAddress(forwardedFor?.split(",").at(-1)) : peer;
  if (!client) return [];
  if (client.kind() === "ipv4") return [{ cidr: `${client}/32`, limitFactor: 1 }];
  const toCidr = (prefixLength: number): string =>
    `${ipaddr.IPv6.networkAddressFromCIDR(`${client}/${prefixLength}`)}/${prefixLength}`;
  // A subscriber has at least a /64, and often a /56 or a /48.
  return [
    { cidr: toCidr(64), limitFactor: 1 },
    { cidr: toCidr(48), limitFactor: limits.ipv6SiteLimitFactor },
  ];
}

function parseAddress(text = ""): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  // Some proxies append the port.
  const address = text.trim().replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, "$1$3");
  return ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
}
