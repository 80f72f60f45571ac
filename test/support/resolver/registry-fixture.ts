import { createHash } from "node:crypto";
import { CompactSign, exportJWK, generateKeyPair } from "jose";
import { afterEach, beforeEach } from "vitest";
import { createResolver } from "../../../resolver/index.ts";
import { DAY, MINUTE } from "../../../schemas/rules/limits.ts";
import { startTestNetwork } from "../test-network.ts";

export const VEHICLE_QUERY = { country: "SK", category: "vehicle" };

export const getHosts = (result) => result.holders.map((holder) => holder.host);
export const computeSha256 = (text) => createHash("sha256").update(text).digest("hex");
export const buildRegistry = (entries) => JSON.stringify({ version: "0.2", attribution: "Test registry", entries });

/** Builds an entry with one active server, by default for vehicles in Slovakia. */
export function buildEntry(host, { operator = `Operator of ${host}`, observed = {}, ...declared } = {}) {
  const server = { url: `https://${host}/mcp`, binding: "mcp", profiles: ["consent-link"] };
  const capabilities = { countries: ["SK"], categories: ["vehicle"], languages: ["sk"] };
  return {
    id: host,
    declared: { operator: { name: operator, contact: "info@holder.example" } },
    servers: [{ declared: { ...server, ...capabilities, ...declared }, observed: { status: "active", ...observed } }],
  };
}

export async function createSigner() {
  const { publicKey, privateKey } = await generateKeyPair("EdDSA");
  const { x } = await exportJWK(publicKey);
  const sign = (claims) =>
    new CompactSign(Buffer.from(JSON.stringify(claims))).setProtectedHeader({ alg: "EdDSA", kid: x }).sign(privateKey);
  return { key: x, sign };
}

/** Gives each test a new test network and a manual clock (`now`), and closes the resolvers that it creates. */
export function useResolverFixture() {
  const resolvers = [];
  const fixture = {
    testNetwork: undefined,
    now: 0,
    createResolver(options) {
      // The long timeout keeps a slow machine from triggering the fallback and revalidation timeouts.
      const defaults = {
        proxy: fixture.testNetwork.proxyUrl,
        clock: () => fixture.now,
        timeouts: { requestMs: MINUTE },
      };
      resolvers.push(createResolver({ ...defaults, ...options }));
      return resolvers.at(-1);
    },
    startRegistry: (entries = [], directory = "") => startStaticRegistry(fixture, entries, directory),
    /** Starts the holders `a.example` and `b.example`, a registry that lists them, and a resolver. */
    async startListedHolders(resolverOptions = {}) {
      const [holderA, holderB] = ["a.example", "b.example"].map((host) => fixture.testNetwork.addHolder(host));
      const registry = await fixture.startRegistry([holderA.buildEntry(), holderB.buildEntry()]);
      const openResolver = () => fixture.createResolver({ registries: [registry.url], ...resolverOptions });
      return { holderA, holderB, registry, openResolver, resolver: openResolver() };
    },
  };
  beforeEach(async () => {
    fixture.testNetwork = await startTestNetwork();
    fixture.now = Date.now();
  });
  afterEach(async () => {
    await Promise.all(resolvers.splice(0).map((resolver) => resolver.close()));
    await fixture.testNetwork.close();
  });
  return fixture;
}

/** A static file server with ETags. Each item of `requests` is "STATUS PATH", prefixed by "HEAD " for that method. */
async function startStaticRegistry(fixture, initialEntries, directory) {
  const registry = {
    url: "",
    files: new Map(),
    headers: {},
    requests: [],
    isDown: false,
    onRequest: undefined,
    /** `(path, response) => …` runs between the headers and the body of a 200 response to GET. */
    beforeBody: undefined,
    stopResponding() {
      registry.onRequest = () => new Promise(() => {});
    },
    publish: (entries) => void registry.files.set("registry.json", buildRegistry(entries)),
    async publishSigned(signer, entries, claims = {}) {
      const text = buildRegistry(entries);
      const [issuedAt, expiresAt] = [new Date(fixture.now), new Date(fixture.now + DAY)];
      const hashes = { registry: computeSha256(text), report: computeSha256("{}") };
      const jws = await signer.sign({ sequence: fixture.now, issuedAt, expiresAt, ...hashes, ...claims });
      registry.files = new Map(Object.entries({ "registry.json": text, "registry.jws": jws }));
      registry.files.set(`snapshots/${hashes.registry}.json`, text);
    },
  };
  const origin = await fixture.testNetwork.serveHttp(async (request, response) => {
    const path = request.url.slice(directory.length + 1);
    await registry.onRequest?.(path, request);
    const body = registry.files.get(path);
    const etag = `"${computeSha256(body ?? "")}"`;
    const successStatus = request.headers["if-none-match"] === etag ? 304 : 200;
    const status = registry.isDown ? 503 : body === undefined ? 404 : successStatus;
    registry.requests.push(`${request.method === "HEAD" ? "HEAD " : ""}${status} ${path}`);
    response.writeHead(status, { etag, "content-type": "application/json; charset=utf-8", ...registry.headers });
    if (status === 200 && request.method === "GET" && registry.beforeBody) {
      response.flushHeaders();
      await registry.beforeBody(path, response);
    }
    response.end(status === 200 ? body : undefined);
  });
  registry.url = `${origin}${directory}/registry.json`;
  registry.publish(initialEntries);
  return registry;
}
