import { expect, it } from "vitest";
import { getClientNetworks } from "../../../../../mirror/services/submissions/client-networks.ts";

it.each([
  ["203.0.113.9", "198.51.100.1", [], ["203.0.113.9/32"]],
  ["::ffff:203.0.113.9", "198.51.100.1:4711", ["fd00::/8", "203.0.113.0/24"], ["198.51.100.1/32"]],
  ["127.0.0.1", undefined, [], []],
  ["::1", "invalid, [2001:db8:1:2::7]:80", [], ["2001:db8:1:2::/64", "2001:db8:1::/48"]],
  ["fe80::1%eth0", undefined, [], ["fe80::/64", "fe80::/48"]],
])("finds the networks of peer %s with X-Forwarded-For %s", (peer, forwardedFor, trustedProxies, expectedCidrs) => {
  expect(getClientNetworks(peer, forwardedFor, trustedProxies).map(({ cidr }) => cidr)).toEqual(expectedCidrs);
});
