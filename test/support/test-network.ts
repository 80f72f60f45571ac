import { createCertificateIssuer } from "../../sandbox/certificate-authority.ts";
import { createHolder, handleHolderRequest, readJsonBody } from "../../sandbox/holder/holder.ts";
import { recordConsent } from "../../sandbox/holder/intents.ts";
import { serveOnLoopback } from "../../sandbox/loopback.ts";
import { startTunnel } from "../../sandbox/tunnel.ts";
import { CONSENT_LINK_TOOLS } from "../../schemas/rules/protocol.ts";

/** The default `registry.terms` of a holder's descriptor. */
export const TERMS = "https://registry.example/registry/terms";

/** Resolves to `{ key, cert }` for a hostname or IP address, trusted by the tests and their child processes. */
export const issueCertificate = await createCertificateIssuer(JSON.parse(process.env.TEST_AUTHORITY));

/** Starts HTTPS sites on loopback, reachable by hostname through `proxyUrl`. */
export async function startTestNetwork() {
  const tunnel = await startTunnel(issueCertificate);
  const servers = [tunnel];
  /** Serves HTTP on loopback until the test network closes. Resolves to the origin. */
  const serveHttp = async (listener) => {
    const server = await serveOnLoopback(listener);
    servers.push(server);
    return server.url;
  };
  return {
    proxyUrl: tunnel.url,
    env: { HTTPS_PROXY: tunnel.url },
    addSite: (host, listener) => void tunnel.sites.set(host, listener),
    removeSite: (host) => void tunnel.sites.delete(host),
    addHolder: (host, options = {}) => addHolder(tunnel.sites, host, options),
    serveHttp,
    startMockRegistry: (getEntries) => startMockRegistry(serveHttp, getEntries),
    close: async () => void (await Promise.all(servers.map((server) => server.close()))),
  };
}

function addHolder(sites, host, { terms = TERMS, ...options }) {
  const isCzech = options.countries?.[0] === "CZ";
  const profile = {
    host,
    operator: `Operator of ${host}`,
    countries: ["SK"],
    categories: ["vehicle"],
    languages: [isCzech ? "cs" : "sk"],
    currency: isCzech ? "CZK" : "EUR",
    ...options,
  };
  const sample = createHolder(profile);
  sample.descriptor.registry.terms = terms;
  const url = sample.descriptor.servers[0].url;
  const handleRequest = async (request, response) => {
    const { method, url: path, headers } = request;
    const receivedRequest = { method, path, headers, message: await readJsonBody(request) };
    holder.receivedRequests.push(receivedRequest);
    const respond = () => handleHolderRequest(holder, request, response, receivedRequest.message);
    await (holder.intercept ? holder.intercept(receivedRequest, response, respond) : respond());
  };
  const holder = {
    ...sample,
    host,
    url,
    /** Every request, as `{ method, path, headers, message }`. */
    receivedRequests: [],
    /** `(receivedRequest, response, respond) => …` intercepts each request; `respond()` runs the default handler. */
    intercept: undefined,
    /** The tool calls among `receivedRequests`, as `{ name, arguments }`. */
    getToolCalls: () =>
      holder.receivedRequests.flatMap(({ message }) => (message?.method === "tools/call" ? [message.params] : [])),
    buildEntry: (observed = {}) => buildEntry(host, holder.descriptor, observed),
    recordConsent: (intentCode) => recordConsent(holder.intents.get(intentCode)),
    withdraw() {
      holder.descriptor.registry.listing = "withdrawn";
    },
    /** Clears the MCP sessions, keeps the intents, and makes a removed holder reachable again. */
    restart() {
      holder.sessions.clear();
      sites.set(host, handleRequest).set(new URL(url).hostname, handleRequest);
    },
  };
  holder.restart();
  return holder;
}

function buildEntry(id, descriptor, observed) {
  const { operator, servers } = structuredClone(descriptor);
  const now = new Date().toISOString();
  const tools = [...CONSENT_LINK_TOOLS, "intent_search_offers"];
  const checkResult = { checkedAt: now, lastOkAt: now, tools, serverName: id };
  return {
    id,
    declared: { operator },
    servers: servers.map((declared) => ({
      declared,
      observed: { status: declared.deprecated ? "deprecated" : "active", ...checkResult, ...observed },
    })),
  };
}

/** An unsigned registry.json with no validators. `requests` holds `{ method, path, headers }`. */
async function startMockRegistry(serveHttp, getEntries) {
  const requests = [];
  const origin = await serveHttp(({ method, url: path, headers }, response) => {
    requests.push({ method, path, headers });
    if (path !== "/registry.json") return response.writeHead(404).end();
    const metadata = { version: "0.2", generatedAt: new Date(), license: "CC-BY-4.0", attribution: "Test registry" };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ ...metadata, entries: getEntries() }));
  });
  return { url: `${origin}/registry.json`, requests };
}
