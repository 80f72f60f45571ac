import fc from "fast-check";
import { expect, it } from "vitest";
import { isPublicAddress } from "../../../../net/http/addresses.ts";
import { createCidrMatcher } from "../../../../net/http/cidr.ts";

const splitWords = (text) => text.trim().split(/\s+/);

it.each(
  splitWords(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.1 192.0.2.1
  192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 0x08080808 134744072 nonsense
  :: ::1 ::8.8.8.8 ::ffff:8.8.8.8 ::ffff:10.0.0.1 64:ff9b::a00:1 100::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1
  2001::1 2001:2::1 2001:db8::1 3fff::1 4000::1 2002:7f00:1::1 2002:a00:1::1 2a00:1450::5efe:a00:1`),
)("§9.2: %s is not a public address", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

it.each(splitWords("8.8.8.8 100.63.255.255 172.32.0.1 2a00:1450:4014::1 2002:808:808::1 64:ff9b::808:808"))(
  "§9.2: %s is public",
  (address) => {
    expect(isPublicAddress(address)).toBe(true);
  },
);

it("§9.2: a 6to4 or NAT64 address is public only if its embedded IPv4 address is", () => {
  fc.assert(
    fc.property(fc.ipV4(), (address) => {
      const hex = Buffer.from(address.split(".").map(Number)).toString("hex");
      expect(isPublicAddress(`2002:${hex.slice(0, 4)}:${hex.slice(4)}::1`)).toBe(isPublicAddress(address));
      expect(isPublicAddress(`64:ff9b::${hex.slice(0, 4)}:${hex.slice(4)}`)).toBe(isPublicAddress(address));
    }),
  );
});

it("--allow-network covers its ranges and single addresses, and nothing else", () => {
  const matchesRange = createCidrMatcher(["10.1.0.0/16", "fd00::/8", "192.168.0.7"]);
  const matching = splitWords("10.1.2.3 ::ffff:10.1.2.3 fd00::1 192.168.0.7");
  expect([...matching, ...splitWords("10.2.0.1 fc00::1 192.168.0.8 name.example")].filter(matchesRange)).toEqual(
    matching,
  );
});

it.each(["10/8", "10.0.0.0/33", "lan", "10.0.0.0/", ""])("--allow-network %j is refused", (range) => {
  expect(() => createCidrMatcher([range])).toThrow(/is not a network: --allow-network takes/);
});
