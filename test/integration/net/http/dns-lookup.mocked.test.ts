import { createSocket } from "node:dgram";
import { lookup, Resolver } from "node:dns/promises";
import { once } from "node:events";
import { expect, it, onTestFinished, vi } from "vitest";
import { createDnsLookup } from "../../../../net/http/dns-lookup.ts";
import { createNetworkPolicy } from "../../../../net/http/network-policy.ts";
import { createLoopbackClient, REQUEST_OPTIONS, startHttpsServer } from "../../../support/net/http-fixtures.ts";

// A test cannot change the name servers of the operating system.
vi.mock("node:dns/promises", async (importOriginal) => ({ ...(await importOriginal()), lookup: vi.fn() }));

const [TYPE_A, TYPE_AAAA, NXDOMAIN] = [1, 28, 3];
const IPV4_LOOPBACK = [127, 0, 0, 1];
const IPV6_LOOPBACK = [...Array(15).fill(0), 1];

/** Starts a name server that calls `onQuery({ question, type, respond })`, and returns a lookup that uses it. */
async function createLookupWithNameServer(onQuery) {
  const server = createSocket("udp4").on("message", (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const type = question.at(-3);
    const respond = ({ addressBytes, responseCode = 0 }) => {
      const header = [query[0], query[1], 0x81, 0x80 | responseCode, 0, 1, 0, addressBytes ? 1 : 0, 0, 0, 0, 0];
      const record = addressBytes ? [192, 12, 0, type, 0, 1, 0, 0, 0, 0, 0, addressBytes.length, ...addressBytes] : [];
      server.send(Buffer.from([...header, ...question, ...record]), port, address);
    };
    onQuery({ question, type, respond });
  });
  await once(server.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const resolver = new Resolver({ timeout: 60_000 });
  resolver.setServers([`127.0.0.1:${server.address().port}`]);
  return createDnsLookup(resolver);
}

it("is not blocked by slow queries for other names, or by an unanswered AAAA query", async () => {
  const dns = await createLookupWithNameServer(({ question, type, respond }) => {
    if (question.includes("missing")) respond({ responseCode: NXDOMAIN });
    if (question.includes("fast") && type === TYPE_A) respond({ addressBytes: IPV4_LOOPBACK });
  });
  const slowLookups = Promise.allSettled(Array.from({ length: 20 }, (_, index) => dns.lookup(`slow-${index}.example`)));
  expect(await dns.lookup("fast.example")).toEqual(["127.0.0.1"]);
  await expect(dns.lookup("missing.example")).rejects.toMatchObject({ code: "ENOTFOUND" });
  dns.cancel();
  expect(new Set((await slowLookups).map(({ reason }) => reason.code))).toEqual(new Set(["ECANCELLED"]));
});

it("reaches an IPv4-only server whose AAAA record resolves 100 ms before its A record", async () => {
  const server = await startHttpsServer();
  const dns = await createLookupWithNameServer(({ type, respond }) => {
    if (type === TYPE_AAAA) respond({ addressBytes: IPV6_LOOPBACK });
    else setTimeout(respond, 100, { addressBytes: IPV4_LOOPBACK });
  });
  const client = createLoopbackClient({ lookup: dns.lookup, allowNetwork: ["127.0.0.1", "::1"] });
  expect((await client.request(server.url, REQUEST_OPTIONS)).status).toBe(200);
});

it("falls back to the next address if the first refuses the connection", async () => {
  const server = await startHttpsServer();
  const client = createLoopbackClient({ lookup: async () => ["::1", "127.0.0.1"], allowNetwork: ["127.0.0.1", "::1"] });
  expect((await client.request(server.url, REQUEST_OPTIONS)).status).toBe(200);
});

it.each(["personal", "library"])("the %s profile follows a change of the system's name servers", async (profile) => {
  const server = await startHttpsServer();
  const client = createLoopbackClient({ profile, lookup: undefined });
  lookup.mockRejectedValueOnce(Object.assign(new Error("getaddrinfo"), { code: "EAI_AGAIN" }));
  await expect(client.request(server.url, REQUEST_OPTIONS)).rejects.toThrow("does not resolve (EAI_AGAIN)");
  lookup.mockResolvedValueOnce([{ address: "127.0.0.1", family: 4 }]);
  expect((await client.request(server.url, REQUEST_OPTIONS)).status).toBe(200);
});

it("the registry profile queries DNS directly for a holder, and the system resolver for a trusted URL", async () => {
  onTestFinished(vi.restoreAllMocks);
  vi.spyOn(Resolver.prototype, "resolve4").mockResolvedValue(["8.8.8.8"]);
  vi.spyOn(Resolver.prototype, "resolve6").mockResolvedValue([]);
  lookup.mockResolvedValueOnce([{ address: "127.0.0.1", family: 4 }]);
  const policy = createNetworkPolicy({ profile: "registry" });
  expect(await policy.resolveAddresses("site.example", "holder")).toEqual(["8.8.8.8"]);
  expect(await policy.resolveAddresses("site.example", "trusted")).toEqual(["127.0.0.1"]);
});
