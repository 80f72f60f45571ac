import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { IstoError } from "../../schemas/rules/errors.ts";
import { quoteText } from "../../schemas/rules/text.ts";

export type CidrRange = [address: ipaddr.IPv4 | ipaddr.IPv6, prefixLength: number];

/** Parses a CIDR range, or a single address as a /32 or /128 range. `optionName` is used in the error message. */
export function parseCidr(text: string, optionName = "--allow-network"): CidrRange {
  const family = isIP(text.split("/")[0] ?? "");
  const cidr = text.includes("/") ? text : `${text}/${family === 4 ? 32 : 128}`;
  if (family && ipaddr.isValidCIDR(cidr)) return ipaddr.parseCIDR(cidr);
  throw new IstoError(
    "input",
    `${quoteText(text)} is not a network: ${optionName} takes an IP address or a range such as 10.0.0.0/8 or fd00::/8.`,
  );
}

/** Returns a predicate that tests whether an IP address is in one of `cidrs`. Throws if a range is invalid. */
export function createCidrMatcher(cidrs: readonly string[], optionName?: string): (address: string) => boolean {
  const ranges = cidrs.map((cidr) => parseCidr(cidr, optionName));
  return (text) => {
    if (ranges.length === 0 || !isIP(text)) return false;
    const address = ipaddr.process(text);
    return ranges.some((range) => address.kind() === range[0].kind() && address.match(range));
  };
}
