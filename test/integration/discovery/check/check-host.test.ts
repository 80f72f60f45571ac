import { describe, expect, it, onTestFinished, vi } from "vitest";
import { checkHost } from "../../../../discovery/check/check-host.ts";
import { findListingProblems } from "../../../../discovery/check/listing-problems.ts";
import { CONSENT_LINK_TOOLS } from "../../../../schemas/rules/protocol.ts";
import {
  checkScriptedHolder,
  getCodes,
  HTML_HEADERS,
  httpClient,
  respondWith,
  testNetwork,
} from "../../../support/discovery/check-fixtures.ts";
import {
  buildDescriptor,
  buildProfileTools,
  buildServer,
  createScriptedHolder,
  sendJson,
} from "../../../support/scripted-holder.ts";
import { TERMS } from "../../../support/test-network.ts";

const withServers = (...serverOverrides) => ({
  descriptor: (response, host) =>
    sendJson(
      response,
      buildDescriptor(
        host,
        serverOverrides.map((overrides, index) => buildServer(host, { url: `https://${host}/${index}`, ...overrides })),
      ),
    ),
});

describe("§5: a holder on the official SDK", () => {
  it("is active, has no tool called, sees the registry's user agent and keeps no session", async () => {
    const holder = testNetwork.addHolder("www.autopriklad.example");
    const hostCheck = await checkHost(httpClient, holder.host);
    expect(hostCheck.servers).toMatchObject([
      { status: "active", tools: [...CONSENT_LINK_TOOLS, "intent_search_offers"], serverName: holder.host },
    ]);
    expect([findListingProblems(hostCheck, TERMS), holder.getToolCalls(), holder.sessions.size]).toEqual([[], [], 0]);
    const userAgents = new Set(holder.receivedRequests.map(({ headers }) => headers["user-agent"]));
    expect([...userAgents]).toEqual(["IstoIntentsRegistry/0.2 (+https://registry.example/registry/)"]);
  });
});

describe("§2.1, §6: a descriptor that", () => {
  const WITHDRAWN_DESCRIPTOR = '{"registry":{"listing":"withdrawn"}}';
  const serveDescriptorAs =
    (type, status = 200) =>
    (response, host) =>
      sendJson(response, buildDescriptor(host), status, type);

  it("is served as application/json; charset=utf-8 is read", async () => {
    expect(
      (await checkScriptedHolder({ descriptor: serveDescriptorAs("application/json; charset=utf-8") })).server.status,
    ).toBe("active");
  });

  it.each([
    ["is an HTML page", "non-conformant", ["not-json", "content-type"], respondWith(200, HTML_HEADERS, "<html>")],
    ["is over 64 KB", "non-conformant", ["too-large"], respondWith(200, {}, " ".repeat(65_537))],
    ["answers 203", "unreachable", ["http-status"], serveDescriptorAs("application/json", 203)],
    ["answers 404, whatever its body says", "unreachable", ["http-status"], respondWith(404, {}, WITHDRAWN_DESCRIPTOR)],
  ])("%s is %s, and no server is contacted", async (_, status, expected, descriptor) => {
    const { hostCheck, getSteps } = await checkScriptedHolder({ descriptor });
    expect([hostCheck.status, getCodes(hostCheck.problems), getSteps()]).toEqual([status, expected, ["descriptor"]]);
  });

  it("is served as text is non-conformant, although its server passes", async () => {
    const { hostCheck } = await checkScriptedHolder({ descriptor: serveDescriptorAs("text/plain") });
    expect([hostCheck.status, getCodes(findListingProblems(hostCheck, TERMS))]).toEqual([
      "non-conformant",
      ["content-type"],
    ]);
  });

  it.each([
    ["says only that it is withdrawn, under any content type", respondWith(200, {}, WITHDRAWN_DESCRIPTOR)],
    ["answers 410 with a page that never ends", (response) => response.writeHead(410).write("gone")],
  ])("%s is a withdrawal", async (_, descriptor) => {
    expect((await checkScriptedHolder({ descriptor })).hostCheck).toEqual({ kind: "withdrawn" });
  });

  it("redirects from the bare domain is told to submit the www. host", async () => {
    const { host, receivedRequests } = createScriptedHolder(testNetwork);
    testNetwork.addSite(host.slice(4), ({ url }, response) =>
      response.writeHead(301, { location: `https://${host}${url}` }).end(),
    );
    const { problems } = await checkHost(httpClient, host.slice(4));
    expect(problems).toMatchObject([{ code: "redirect", fix: expect.stringContaining(`Submit ${host} instead`) }]);
    expect(receivedRequests).toEqual([]);
  });
});

describe("§4: a first listing", () => {
  it("is granted for a passing deprecated server, and not for another binding", async () => {
    const [deprecatedResult, otherBindingResult] = [
      await checkScriptedHolder(withServers({ deprecated: true })),
      await checkScriptedHolder(withServers({ binding: "a2a" })),
    ];
    expect([deprecatedResult.server.status, findListingProblems(deprecatedResult.hostCheck)]).toEqual([
      "deprecated",
      [],
    ]);
    expect([otherBindingResult.server.status, otherBindingResult.getSteps()]).toEqual(["unchecked", ["descriptor"]]);
    expect(getCodes(findListingProblems(otherBindingResult.hostCheck))).toEqual(["no-server-passed"]);
  });

  it("reports an invalid country, a contact field and wrong terms together, with the server's URL", async () => {
    const { hostCheck, url } = await checkScriptedHolder({
      descriptor: (response, host) =>
        sendJson(response, buildDescriptor(host, [buildServer(host, { countries: ["Slovakia"] })])),
      tools: () => ({ tools: buildProfileTools({ properties: { statement: {}, email: {} } }) }),
    });
    expect(findListingProblems(hostCheck, `${TERMS}-2`)).toMatchObject([
      { code: "descriptor-invalid", pointer: "/servers/0/countries/0", serverUrl: url },
      { code: "contact-field", pointer: "/servers/0", serverUrl: url },
      { code: "terms" },
    ]);
  });

  it("§2.2: never contacts an out-of-scope server, and derives the status from the descriptor alone", async () => {
    const otherHolder = createScriptedHolder(testNetwork);
    const { hostCheck } = await checkScriptedHolder({
      ...withServers({ url: otherHolder.url }, {}),
      initialize: respondWith(503),
    });
    expect([hostCheck.status, otherHolder.receivedRequests]).toEqual(["non-conformant", []]);
    expect(findListingProblems(hostCheck)).toMatchObject([
      { code: "out-of-scope" },
      { code: "http-status", pointer: "/servers/1" },
    ]);
  });

  it("needs the registry's terms, ignoring a trailing slash", async () => {
    const { hostCheck } = await checkScriptedHolder({});
    expect(findListingProblems(hostCheck, `${TERMS}/`)).toEqual([]);
    expect(findListingProblems(hostCheck, `${TERMS}-2`)).toMatchObject([{ code: "terms", pointer: "/registry/terms" }]);
  });
});

it("a host's check uses one connection for its descriptor and all its servers, and leaves it closed", async () => {
  const { hostCheck, receivedRequests } = await checkScriptedHolder({ session: "s", ...withServers({}, {}, {}) });
  expect(hostCheck.servers.map(({ status }) => status)).toEqual(["active", "active", "active"]);
  expect(new Set(receivedRequests.map(({ socket }) => socket)).size).toBe(1);
  await expect.poll(() => receivedRequests[0].socket.destroyed).toBe(true);
});

it("a cancelled check rejects with the abort reason instead of reporting a problem", async () => {
  const controller = new AbortController();
  const { host } = createScriptedHolder(testNetwork, { initialize: () => controller.abort(new Error("stopping")) });
  await expect(checkHost(httpClient, host, { signal: controller.signal })).rejects.toThrow("stopping");
});

it.each([
  [12_000, "active"],
  [0, "unreachable"],
])("a check whose connection closes while the process is paused for %i ms ends as %s", async (pauseMs, expected) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(vi.useRealTimers);
  const script = {
    initialize(response) {
      script.initialize = undefined;
      vi.setSystemTime(Date.now() + pauseMs);
      response.destroy();
    },
  };
  expect((await checkScriptedHolder(script)).server.status).toBe(expected);
});
