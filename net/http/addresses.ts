import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_UNICAST_RANGE = ipaddr.IPv6.parseCIDR("2000::/3");
/** RFC 6052 §2.1 */
const NAT64_RANGE = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** Whether an IP address is global unicast. For a NAT64, 6to4 or ISATAP address, the embedded IPv4 address decides. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text)) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  if (address.match(NAT64_RANGE)) return embedsPublicIpv4(address, 12);
  if (!address.match(GLOBAL_UNICAST_RANGE)) return false;
  if (address.range() === "6to4") return embedsPublicIpv4(address, 2);
  const isIsatap = address.parts[5] === 0x5efe && ((address.parts[4] ?? 0) & 0xfcff) === 0;
  return address.range() === "unicast" && (!isIsatap || embedsPublicIpv4(address, 12));
}

function embedsPublicIpv4(address: ipaddr.IPv6, byteOffset: number): boolean {
  return new ipaddr.IPv4(address.toByteArray().slice(byteOffset, byteOffset + 4)).range() === "unicast";
}
