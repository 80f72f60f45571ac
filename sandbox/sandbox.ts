import { once } from "node:events";
import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { paths } from "../mirror/http/pages/paths.ts";
import { getErrorMessage, IstoError } from "../schemas/rules/errors.ts";
import { runDemoPrompt } from "./demo-prompt.ts";
import { createExternalHolder } from "./external-holder.ts";
import { formatInstructions } from "./format-instructions.ts";
import { createHolderPages } from "./holder-pages.tsx";
import { forwardRequest, serveOnLoopback } from "./loopback.ts";
import { createProcessManager } from "./process-manager.ts";
import { startRegistries } from "./registries.ts";
import { MIRROR_HOST, REGISTRY_HOST } from "./sample-profiles.ts";
import { startSandboxNetwork } from "./sandbox-network.ts";

/** Runs until Ctrl-C. All files are written to one temporary directory, which is removed on exit. */
export async function runSandbox(externalHolderUrls: string[]): Promise<void> {
  const externalHolders = externalHolderUrls.map(createExternalHolder);
  const shutdownController = new AbortController();
  const shutdownSignal = shutdownController.signal;
  const shutdown = once(shutdownSignal, "abort");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => shutdownController.abort());
  const directory = await createTempDirectory();
  console.log("Starting a sandbox: sample holders, a registry and its mirror, all on this machine.");

  const network = await startSandboxNetwork(directory, externalHolders);
  const processManager = createProcessManager(network.env, shutdownSignal);
  const cleanups = [network.close];

  async function runDemo(): Promise<void> {
    const registries = await startRegistries({ directory, network, processManager, shutdownSignal });
    const { reference, mirror, withdrawListing, pinnedMirrorUrl } = registries;
    network.tunnel.sites.set(REGISTRY_HOST, (request, response) => forwardRequest(reference.url, request, response));
    network.tunnel.sites.set(MIRROR_HOST, (request, response) => forwardRequest(mirror.url, request, response));
    const listUrl = mirror.url + paths.holders;
    const { url: holderPagesUrl, close } = await serveOnLoopback(
      createHolderPages({ holders: network.holders, externalHolders, listUrl, withdrawListing }),
    );
    cleanups.push(close);
    // An agent app shows the `.example` link, which a browser cannot resolve.
    network.events.on("intent", (host, consentPath) => {
      console.log(`\n${host} received a wish. Its consent page:\n  ${holderPagesUrl}/${host}${consentPath}`);
    });

    const home = join(directory, "home");
    console.log(formatInstructions({ ...registries, externalHolders, holderPagesUrl, networkEnv: network.env, home }));
    const agentEnv = { ...network.env, ISTO_REGISTRY: pinnedMirrorUrl, ISTO_HOME: home };
    const demoPrompt = runDemoPrompt({ processManager, agentEnv, holderPagesUrl, shutdownController });
    await Promise.all([demoPrompt, registries.completion]);
  }

  const demo = runDemo();
  try {
    await Promise.race([shutdown, demo]);
  } finally {
    shutdownController.abort();
    // Stopping the child processes makes `demo` reject, after which it adds no more cleanups.
    await Promise.allSettled([processManager.stopAll(), demo]);
    for (const cleanup of cleanups) await cleanup();
  }
}

async function createTempDirectory(): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), "isto-sandbox-")).catch((cause) => {
    throw new IstoError("unavailable", `Cannot create a temporary directory: ${getErrorMessage(cause)}`, { cause });
  });
  process.on("exit", () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  return directory;
}
