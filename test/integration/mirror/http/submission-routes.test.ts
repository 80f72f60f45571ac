import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createCheckPool } from "../../../../discovery/check/check-pool.ts";
import { createRegistryApp } from "../../../../mirror/app.ts";
import { loadConfig } from "../../../../mirror/config.ts";
import { incrementDailyCount } from "../../../../mirror/db/daily-counter-repository.ts";
import { withStore } from "../../../../mirror/db/open.ts";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { NetworkError } from "../../../../net/http/network-error.ts";
import { validate as isValidRegistry } from "../../../../schemas/json/generated/registry.ts";
import { validate as isValidReply } from "../../../../schemas/json/generated/submit-reply.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";
import { createProblem } from "../../../../schemas/rules/problems.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { createTestClock, startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork, TERMS } from "../../../support/test-network.ts";

let testNetwork;
let registryServer;
beforeAll(async () => {
  testNetwork = await startTestNetwork();
  registryServer = await startRegistryApp(testNetwork, ["--public-url", "https://list.example"], {
    clock: createMidnightClock(),
  });
});
afterAll(() => Promise.all([registryServer.stop(), testNetwork.close()]));

/** Starts at midnight UTC, so that no hourly or daily counter resets during a test. */
function createMidnightClock() {
  const clock = createTestClock();
  clock.advance(DAY - (clock.now() % DAY));
  return clock;
}

async function startIsolatedApp(options: object = { clock: createMidnightClock() }) {
  const app = await startRegistryApp(testNetwork, [], options);
  onTestFinished(app.stop);
  return app;
}

/** Serves 404 for every path of `host`, and returns `host`. */
function addFailingSite(host) {
  testNetwork.addSite(host, (_request, response) => response.writeHead(404).end());
  return host;
}

const createForwardedHeaders = (address) => ({ "x-forwarded-for": `198.51.100.1, ${address}` });
const mapRange = (count, callback) => Promise.all(Array.from({ length: count }, (_, index) => callback(index)));
const getLimitCodes = (replies) => replies.filter(({ status }) => status === 429).flatMap(getCodes);
const getCodes = ({ body }) => body.problems.map(({ code }) => code);

describe("§4 getting listed", () => {
  it("lists a holder that passes, and has it in registry.json before it answers", async () => {
    const holder = testNetwork.addHolder("www.autopriklad.example", { terms: `${TERMS}/` });
    holder.descriptor.owner = "unknown field value";
    const { status, body } = await registryServer.submit(" HTTPS://WWW.AutoPriklad.example/cars ");
    const registry = await registryServer.getRegistry();
    expect(status).toBe(200);
    expect([isValidReply(body), isValidRegistry(registry)]).toEqual([true, true]);
    expect(registry.entries).toContainEqual(body.entry);
    expect(body.entry).toMatchObject({
      id: holder.host,
      declared: { operator: holder.descriptor.operator },
      servers: [
        {
          declared: holder.descriptor.servers[0],
          observed: { status: "active", tools: expect.arrayContaining(["intent_publish_intent"]) },
        },
      ],
    });
    expect(JSON.stringify(registry)).not.toContain("unknown field value");
    expect(holder.getToolCalls()).toEqual([]);
    expect(new Set(holder.receivedRequests.map(({ headers }) => headers["user-agent"]))).toEqual(
      new Set(["IstoIntentsRegistry/0.2 (+https://list.example/registry/)"]),
    );
  });

  it("§4.3 counts a passing deprecated server, and no other binding", async () => {
    testNetwork.addHolder("old.example").descriptor.servers[0].deprecated = true;
    testNetwork.addHolder("rest.example").descriptor.servers[0].binding = "rest";
    expect((await registryServer.submit("old.example")).body.entry.servers[0].observed.status).toBe("deprecated");
    expect(getCodes(await registryServer.submit("rest.example"))).toEqual(["no-server-passed"]);
  });

  it("§4.1 answers 422 with what failed, and lists nothing", async () => {
    testNetwork.addHolder("terms.example", { terms: "https://elsewhere.example/terms" });
    const reply = await registryServer.submit("terms.example");
    expect([reply.status, isValidReply(reply.body), getCodes(reply)]).toEqual([422, true, ["terms"]]);
    expect(await registryServer.getEntry("terms.example")).toBeUndefined();
  });

  it.each(['{"host":"127.0.0.1"}', '{"host":["a.example"]}', "null", "", '{"host":"a.example",}'])(
    "answers 400 to %j",
    async (body) => {
      const response = await fetch(`${registryServer.url}/registry/v0/submit`, { method: "POST", body });
      expect([response.status, (await response.json()).problems[0].code]).toEqual([400, "bad-host"]);
    },
  );
});

describe("§9.3 limits", () => {
  it("accepts one submission of a host in 10 minutes, including concurrent ones", async () => {
    const replies = await mapRange(4, () => registryServer.submit("absent.example"));
    expect(replies.map(({ status }) => status).sort()).toEqual([422, 429, 429, 429]);
    expect(getLimitCodes(replies)).toEqual(Array(3).fill("host-rate"));
    expect(Number(replies.find(({ status }) => status === 429).headers.get("retry-after"))).toBeGreaterThan(500);
  });

  it("returns a listed host's entry within its 10 minutes, and schedules a check for their end", async () => {
    const holder = testNetwork.addHolder("again.example");
    const firstReply = await registryServer.submit(holder.host);
    const requestCount = holder.receivedRequests.length;
    expect(await registryServer.submit(holder.host)).toMatchObject({ status: 200, body: firstReply.body });
    expect(holder.receivedRequests).toHaveLength(requestCount);
    const { dueAt } = (await registryServer.callAdmin("explain", [holder.host])).body;
    expect(Date.parse(dueAt) - registryServer.clock.now()).toBeLessThanOrEqual(10 * MINUTE);
  });

  it("lists 20 hosts of one domain per day", async () => {
    const replies = await mapRange(23, (index) =>
      registryServer.submit(testNetwork.addHolder(`h${index}.many.example`).host),
    );
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(20);
    expect(getLimitCodes(replies)).toEqual(Array(3).fill("domain-limit"));
  });

  it("lists 40 valid hosts that one client submits concurrently", async () => {
    const headers = createForwardedHeaders("203.0.113.40");
    const replies = await mapRange(40, (index) =>
      registryServer.submit(testNetwork.addHolder(`valid${index}.example`).host, headers),
    );
    expect(replies.map(({ status }) => status)).toEqual(Array(40).fill(200));
  });

  it("allows 30 failures per /64 and 60 per /48, and logs the limit without the address", async () => {
    const submitFrom = (host, address) => registryServer.submit(addFailingSite(host), createForwardedHeaders(address));
    const subnetReplies = await mapRange(32, (index) => submitFrom(`gone${index}.example`, `2001:db8::${index + 1}`));
    expect(getLimitCodes(subnetReplies)).toEqual(Array(2).fill("client-limit"));
    expect((await registryServer.submit("www.autopriklad.example", createForwardedHeaders("2001:db8::1"))).status).toBe(
      200,
    );

    const siteReplies = await mapRange(33, (index) => submitFrom(`lost${index}.example`, `2001:db8:0:${index + 1}::1`));
    expect(getLimitCodes(siteReplies)).toEqual(Array(3).fill("client-limit"));
    expect((await submitFrom("other-site.example", "2001:db8:1::1")).status).toBe(422);
    expect(registryServer.getLogs().filter(({ code }) => code === "client-limit")).toMatchObject([{ level: "warn" }]);
    expect(JSON.stringify(registryServer.getLogs())).not.toMatch(/2001:db8|198\.51/);
  });

  it("allows 20 failures per domain, which do not lock out its www host", async () => {
    const replies = await mapRange(22, (index) => registryServer.submit(addFailingSite(`h${index}.wildcard.example`)));
    expect(getLimitCodes(replies)).toEqual(Array(2).fill("domain-failure-limit"));
    expect((await registryServer.submit(testNetwork.addHolder("www.wildcard.example").host)).status).toBe(200);
  });

  it("accepts 300 new hosts per day across a restart, a listed host always, and more after reset-quota", async () => {
    const [dataDirectory, clock] = [createTempDirectory(), createMidnightClock()];
    // 290 real failures would need as many TLS certificates.
    await withStore({ dataDirectory }, ({ db }) =>
      mapRange(290, () => incrementDailyCount(db, "new hosts", 300, clock.now())),
    );
    const app = await startIsolatedApp({ dataDirectory, clock });
    await app.submit(testNetwork.addHolder("first.example").host);
    const replies = await mapRange(15, (index) => app.submit(addFailingSite(`new${index}.example`)));
    expect(replies.filter(({ status }) => status === 422)).toHaveLength(9);
    expect(app.getLogs().filter(({ code }) => code === "daily-limit")).toMatchObject([{ level: "warn" }]);
    await app.stop();

    const restartedApp = await startIsolatedApp(app);
    const { host } = testNetwork.addHolder("late.example");
    expect(getLimitCodes([await restartedApp.submit(host), await restartedApp.submit(host)])).toEqual([
      "daily-limit",
      "daily-limit",
    ]);
    expect((await restartedApp.submit("first.example")).status).toBe(200);
    expect((await restartedApp.callAdmin("reset-quota")).body).toMatchObject({ newHostsToday: 0 });
    expect((await restartedApp.submit(host)).status).toBe(200);
  });

  it("counts names for which the outbound proxy opens no tunnel as names that do not resolve", async () => {
    const app = await startIsolatedApp();
    const headers = createForwardedHeaders("203.0.113.7");
    const replies = await mapRange(32, (index) => app.submit(`nonexistent${index}.example`, headers));
    expect(getLimitCodes(replies)).toEqual(Array(2).fill("lookup-limit"));
    expect((await app.callAdmin("submissions")).body.newHostsToday).toBe(0);
  });

  it("counts names that do not resolve against an hourly limit, and not against the 300", async () => {
    const proxiedClient = createHttpClient({ proxy: testNetwork.proxyUrl });
    // The test network is behind a proxy, so the DNS failure is injected.
    const addDnsFailure = (client) => ({
      ...client,
      request: (url, options) =>
        url.includes(".invalid/")
          ? Promise.reject(new NetworkError(createProblem("dns")))
          : client.request(url, options),
      createScopedClient: (timeoutMs) => addDnsFailure(client.createScopedClient(timeoutMs)),
    });
    const options = { data: createTempDirectory(), terms: TERMS, mcpRegistry: "off", checkInterval: DAY };
    const clock = createMidnightClock();
    const httpClient = addDnsFailure(proxiedClient);
    const app = await createRegistryApp(await loadConfig(options, "https://list.example"), {
      clock,
      httpClient,
      checkPool: createCheckPool(httpClient),
      logger: pino({ enabled: false }),
    });
    onTestFinished(() => app.stop().then(proxiedClient.close));
    const submitFrom = async (host, remoteAddress) => {
      const response = await app.fastify.inject({
        method: "POST",
        url: "/registry/v0/submit",
        remoteAddress,
        body: { host },
      });
      return { status: response.statusCode, body: response.json() };
    };

    const siteReplies = await mapRange(256, (index) =>
      submitFrom(`a${index}.invalid`, `2001:db8:0:${index.toString(16)}::1`),
    );
    expect(getLimitCodes(siteReplies)).toEqual(Array(256 - 60).fill("lookup-limit"));
    const distributedReplies = await mapRange(310, (index) =>
      submitFrom(`b${index}.invalid`, `203.0.113.${index % 100}`),
    );
    expect(distributedReplies.flatMap(getCodes)).toEqual(Array(310).fill("dns"));
    clock.advance(HOUR);
    expect((await submitFrom(testNetwork.addHolder("resolves.example").host, "2001:db8::1")).status).toBe(200);
  });
});
