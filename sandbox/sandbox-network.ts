import { EventEmitter } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { createCertificateAuthority, createCertificateIssuer } from "./certificate-authority.ts";
import { createExternalHolderHandler, type ExternalHolder } from "./external-holder.ts";
import { createHolder, handleHolderRequest, readJsonBody, type SampleHolder } from "./holder/holder.ts";
import { serveOnLoopback } from "./loopback.ts";
import { createMockMcpRegistry } from "./mock-mcp-registry.ts";
import type { Environment } from "./process-manager.ts";
import { SAMPLE_PROFILES } from "./sample-profiles.ts";
import { createTamperedUpstream, type TamperedUpstream } from "./tampered-upstream.ts";
import { startTunnel, type Tunnel } from "./tunnel.ts";

/** The loopback servers that simulate all external hosts. */
export interface SandboxNetwork {
  tunnel: Tunnel;
  holders: SampleHolder[];
  externalHolders: ExternalHolder[];
  tamperedUpstream: TamperedUpstream;
  tamperedUpstreamUrl: string;
  mcpRegistryUrl: string;
  /** The variables with which a process reaches and trusts the holders. */
  env: Environment;
  /** Emits `intent` after a sample holder has replied to a publish. */
  events: EventEmitter<{ intent: [host: string, consentPath: string] }>;
  close(): Promise<void>;
}

export async function startSandboxNetwork(
  directory: string,
  externalHolders: ExternalHolder[],
): Promise<SandboxNetwork> {
  // Only the certificate is written to disk; the CA's private key stays in this process.
  const authority = await createCertificateAuthority();
  const caCertificatePath = join(directory, "ca.pem");
  // Without the final newline, a bundle that is concatenated from this file is invalid PEM.
  await writeFile(caCertificatePath, `${authority.cert}\n`);
  const tunnel = await startTunnel(await createCertificateIssuer(authority));
  const holders = SAMPLE_PROFILES.map(createHolder);
  const events: SandboxNetwork["events"] = new EventEmitter();

  for (const holder of holders) {
    const { host, url = `https://${host}` } = holder.profile;
    let emittedCount = 0;
    for (const hostname of [host, new URL(url).hostname]) {
      tunnel.sites.set(hostname, async (request, response) => {
        await handleHolderRequest(holder, request, response, await readJsonBody(request));
        await finished(response);
        const newIntents = [...holder.intents.values()].slice(emittedCount);
        emittedCount = holder.intents.size;
        for (const { consentPath } of newIntents) events.emit("intent", host, consentPath);
      });
    }
  }
  for (const holder of externalHolders) tunnel.sites.set(holder.host, createExternalHolderHandler(holder));

  const tamperedUpstream = createTamperedUpstream(holders);
  const upstreamServer = await serveOnLoopback(tamperedUpstream.listener);
  const mcpRegistry = await serveOnLoopback(createMockMcpRegistry(holders));
  return {
    tunnel,
    holders,
    externalHolders,
    tamperedUpstream,
    tamperedUpstreamUrl: `${upstreamServer.url}/registry.json`,
    mcpRegistryUrl: mcpRegistry.url,
    env: { HTTPS_PROXY: tunnel.url, NODE_EXTRA_CA_CERTS: caCertificatePath },
    events,
    close: async () => void (await Promise.all([tunnel, upstreamServer, mcpRegistry].map((server) => server.close()))),
  };
}
