import { createHash } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { startRegistryApp } from "../registry-server.ts";

/** Mirror options under which a difference becomes final within a second. */
export const FAST_MIRROR_OPTIONS = { syncInterval: 100, grace: 300 };

/** Serves `getEntries(request)` with an ETag. Setting `handler` replaces the whole response. */
export async function startMockUpstream(testNetwork, getEntries) {
  const upstream = { handler: undefined, generatedAt: new Date(), statusCodes: [], url: "" };
  const origin = await testNetwork.serveHttp((request, response) => {
    response.on("finish", () => upstream.statusCodes.push(response.statusCode));
    if (upstream.handler) return upstream.handler(request, response);
    const { generatedAt } = upstream;
    const body = JSON.stringify({ generatedAt, attribution: "The upstream list", entries: getEntries(request) });
    const etag = `"${createHash("sha256").update(body).digest("hex")}"`;
    if (request.headers["if-none-match"] === etag) return response.writeHead(304).end();
    response.writeHead(200, { etag, "content-type": "application/json" }).end(body);
  });
  upstream.url = `${origin}/registry.json`;
  return upstream;
}

/** Starts an in-process mirror that stops when the test ends. `options` override the parsed flags. */
export async function startMirror(testNetwork, upstreamUrl, options = {}, appOptions = {}) {
  const mirror = await startRegistryApp(testNetwork, ["--upstream", upstreamUrl], {
    ...appOptions,
    options: { ...FAST_MIRROR_OPTIONS, ...options },
  });
  onTestFinished(mirror.stop);
  return { ...mirror, getUpstreamProblem: async () => (await mirror.getReport()).upstream.problem };
}

/** Starts three holders, an upstream that lists the mutable `entries`, and a mirror that has confirmed them. */
export async function startConfirmedMirror(testNetwork, hostPrefix, options = {}) {
  const holders = ["a", "b", "c"].map((suffix) => testNetwork.addHolder(`${hostPrefix}-${suffix}.example`));
  const hosts = holders.map(({ host }) => host);
  const entries = holders.map((holder) => holder.buildEntry());
  const upstream = await startMockUpstream(testNetwork, () => entries);
  const mirror = await startMirror(testNetwork, upstream.url, options);
  await expect.poll(mirror.getHosts).toEqual(hosts);
  return { holders, hosts, entries, upstream, mirror };
}
