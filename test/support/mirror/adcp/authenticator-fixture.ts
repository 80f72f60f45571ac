import { cpSync } from "node:fs";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { createCallerCommands } from "../../../../mirror/adcp/admin/caller-commands.ts";
import { createAuthenticator } from "../../../../mirror/adcp/identity/authenticator.ts";
import { signRequest } from "../../../../mirror/adcp/signatures/sign.ts";
import { createLeaseManager } from "../../../../mirror/db/lease-manager.ts";
import { openStore } from "../../../../mirror/db/open.ts";
import { createFastifyApp } from "../../../../mirror/http/fastify-app.ts";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { createTempDirectory } from "../../cli.ts";
import { AGENT_URL } from "./adcp-registry.ts";

let migratedDataDirectory;

/** An empty store, copied from one that is migrated once per test file. */
async function openEmptyStore() {
  if (!migratedDataDirectory) {
    migratedDataDirectory = createTempDirectory();
    await (await openStore({ dataDirectory: migratedDataDirectory })).close();
  }
  const dataDirectory = createTempDirectory();
  cpSync(migratedDataDirectory, dataDirectory, { recursive: true });
  return openStore({ dataDirectory });
}

function createManualClock() {
  let time = Date.now();
  return {
    now: () => time,
    advance(durationMs) {
      time += durationMs;
    },
  };
}

/** The authenticator and the caller commands on a real store. `sharedWith` makes it a second instance of that one. */
export async function startAuthenticator(testNetwork, { options = {}, sharedWith = undefined } = {}) {
  const store = sharedWith?.store ?? (await openEmptyStore());
  const clock = sharedWith?.clock ?? createManualClock();
  const shutdown = new AbortController();
  const httpClient = createHttpClient({ proxy: testNetwork.proxyUrl });
  const logger = pino({ enabled: false });
  const dependencies = {
    agentUrl: AGENT_URL,
    options,
    store,
    // Database leases, as on PostgreSQL.
    leases: createLeaseManager({ ...store, isShared: true }, Date.now, shutdown.signal),
    httpClient,
    logger,
    now: clock.now,
    shutdownSignal: shutdown.signal,
    notifyWorkers() {},
  };
  const authenticator = createAuthenticator(dependencies);
  const commands = createCallerCommands(dependencies);
  const fastify = createFastifyApp({ logger });
  fastify.post("/adcp/mcp", authenticator.authenticate);
  onTestFinished(async () => {
    shutdown.abort();
    await Promise.all([fastify.close(), httpClient.close()]);
    if (!sharedWith) await store.close();
  });

  async function sendRequest(headers, body = "{}") {
    const response = await fastify.inject({ method: "POST", url: "/adcp/mcp", headers, body });
    return { status: response.statusCode, ...response.json() };
  }
  function buildSignedHeaders(key, { url = AGENT_URL, body = "{}" } = {}) {
    const headers = { "content-type": "application/json" };
    return { ...headers, ...signRequest({ method: "POST", url, headers, body }, key, clock.now()) };
  }
  return {
    dependencies,
    store,
    clock,
    refreshKeys: authenticator.refreshKeys,
    sendRequest,
    buildSignedHeaders,
    runAdmin: (name, ...args) => commands.find((command) => command.name === name).run({ args, options: {} }),
    sendWithToken: async (token) =>
      sendRequest({ "content-type": "application/json", authorization: `Bearer ${await token}` }),
    /** Resolves to the subject of a request signed with `key`, or to the error code without its prefix. */
    async getSigner(key) {
      const { principal, challenge } = await sendRequest(buildSignedHeaders(key));
      return principal?.subject ?? /error="request_signature_(\w+)"/.exec(challenge)[1];
    },
  };
}
