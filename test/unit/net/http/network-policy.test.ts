import { expect, it } from "vitest";
import { createNetworkPolicy } from "../../../../net/http/network-policy.ts";

const policy = createNetworkPolicy({
  allowNetwork: ["10.1.0.0/16"],
  lookup: async () => ["10.2.0.1", "8.8.8.8", "fd00::1", "10.1.0.1"],
});

it.each([
  ["holder", "http://site.example/"],
  ["holder", "https://site.example:8443/"],
  ["holder", "https://127.0.0.1/"],
  ["holder", "https://0x7f.1/"],
  ["holder", "https://[::1]/"],
  ["holder", "https://localhost/"],
  ["holder", "not a URL"],
  ["webhook", "http://site.example/"],
  ["webhook", "https://127.0.0.2/"],
  ["webhook", "https://intranet/"],
  ["trusted", "http://site.example/"],
  ["trusted", "file:///registry.json"],
])("§9.2: a %s URL may not be %s", (urlPolicy, url) => {
  expect(() => policy.validateUrl(url, urlPolicy)).toThrow("may not be fetched");
});

it.each([
  ["webhook", "https://site.example:8443/"],
  ["webhook", "https://10.1.0.1/"],
  ["trusted", "https://10.2.0.1:8443/"],
  ["trusted", "http://[::1]:8080/"],
])("a %s URL may be %s", (urlPolicy, url) => {
  expect(policy.validateUrl(url, urlPolicy).href).toBe(url);
});

it.each(["holder", "webhook", "trusted"])(
  "a %s URL may not contain a password, and the error omits it",
  (urlPolicy) => {
    const expectedMessage = /^"https:..site.example." may not be fetched: it contains a user name or password.$/;
    expect(() => policy.validateUrl("https://me:secret@site.example/", urlPolicy)).toThrow(expectedMessage);
  },
);

it("§9.2: resolves a name to its public and allowed addresses only", async () => {
  expect(await policy.resolveAddresses("site.example", "holder")).toEqual(["8.8.8.8", "10.1.0.1"]);
});

it.each([
  ["personal", "198.18.0.7", false],
  ["personal", "198.19.255.1", false],
  ["personal", "10.0.0.1", true],
  ["library", "198.18.0.7", true],
  ["registry", "198.18.0.7", true],
  ["personal", "64:ff9b::808:808", false],
  ["registry", "64:ff9b::808:808", false],
  ["personal", "64:ff9b::7f00:1", true],
  ["registry", "64:ff9b::a00:1", true],
])("in the %s profile, a name that resolves to %s is blocked: %s", async (profile, address, expected) => {
  const profilePolicy = createNetworkPolicy({ profile, lookup: async () => [address] });
  expect(await profilePolicy.isUrlBlocked("https://site.example/mcp", "holder")).toBe(expected);
});
