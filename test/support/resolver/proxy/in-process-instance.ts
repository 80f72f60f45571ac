import { pino } from "pino";
import { onTestFinished } from "vitest";
import { proxyUi } from "../../../../cli/proxy/proxy-ui.ts";
import { startHttpProxy } from "../../../../resolver/proxy/http/start-http-proxy.ts";
import { createFileStore } from "../../../../resolver/storage/file-store.ts";
import { HOST_TOKEN } from "./http-proxy.ts";

/** Starts an HTTP proxy in this process, on the fixture's home directory. */
export async function startInstance(fixture, { responseTimeoutMs = undefined, ...options } = {}) {
  const resolver = fixture.openResolver();
  const [{ chatView }, store] = [proxyUi, createFileStore(fixture.home)];
  const proxy = await startHttpProxy(
    { port: 0, listen: "127.0.0.1", rateLimit: 100_000, hostToken: HOST_TOKEN, ...options },
    { resolver, chatView, store, responseTimeoutMs, logger: pino({ enabled: false }) },
  );
  onTestFinished(() => proxy.stop(0));
  return { ...fixture, ...proxy, resolver };
}
