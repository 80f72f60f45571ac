import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Descriptor } from "../schemas/json/generated/holder-descriptor.ts";
import type { HostReport, Report } from "../schemas/json/generated/report.ts";
import type { SubmitReply } from "../schemas/json/generated/submit-reply.ts";
import { IstoError } from "../schemas/rules/errors.ts";
import { MINUTE } from "../schemas/rules/limits.ts";
import { SUBMIT_PATH, TERMS_PATH } from "../schemas/rules/protocol.ts";
import type { SampleHolder } from "./holder/holder.ts";
import { forwardRequest } from "./loopback.ts";
import type { ProcessManager } from "./process-manager.ts";
import { MISATTRIBUTED_HOLDER, UNREACHABLE_HOLDER } from "./sample-profiles.ts";
import type { SandboxNetwork } from "./sandbox-network.ts";
import { type ServerProcess, startServerProcess } from "./server-process.ts";

const STARTUP_TIMEOUT_MS = 2 * MINUTE;
const POLL_INTERVAL_MS = 100;

interface RegistriesDependencies {
  directory: string;
  network: SandboxNetwork;
  processManager: ProcessManager;
  shutdownSignal: AbortSignal;
}

export interface Registries {
  reference: ServerProcess;
  mirror: ServerProcess;
  /** The mirror of the tampered upstream. */
  auditMirror: ServerProcess;
  /** `URL#key=KEY` of `mirror`. */
  pinnedMirrorUrl: string;
  tamperedUpstreamUrl: string;
  submissions: Map<string, SubmitReply>;
  discrepancies: HostReport[];
  /** The run of `isto verify` on the discrepancy that upstream has corrected. */
  evidence: { host: string; verifyArgs: string[]; verifyOutput: string };
  withdrawListing(holder: SampleHolder): Promise<void>;
  /** Rejects when any of the server processes exits. */
  completion: Promise<never>;
}

export async function startRegistries(dependencies: RegistriesDependencies): Promise<Registries> {
  const timeoutRejection = setTimeout(STARTUP_TIMEOUT_MS, undefined, { ref: false }).then(() => {
    throw new IstoError("unavailable", `The sandbox's registries were not ready after ${STARTUP_TIMEOUT_MS} ms.`);
  });
  const startup = Promise.all([startReferenceAndMirror(dependencies), startAuditMirror(dependencies)]);
  const [primary, audit] = await Promise.race([startup, timeoutRejection]);
  const { reference, mirror, submissions } = primary;
  return {
    ...primary,
    ...audit,
    async withdrawListing({ profile, descriptor }) {
      if (descriptor.registry?.listing === "withdrawn") return;
      descriptor.registry = { listing: "withdrawn" };
      // Without a recheck the registry detects the withdrawal only at its next scheduled check.
      if (submissions.get(profile.host)?.listed) await reference.runAdminCommand("recheck", profile.host);
    },
    completion: Promise.race([reference.completion, mirror.completion, audit.auditMirror.completion]),
  };
}

function startRegistry(dependencies: RegistriesDependencies, name: string, args: string[]): Promise<ServerProcess> {
  const { directory, network, processManager } = dependencies;
  const offlineArgs = ["--outbound-proxy", network.tunnel.url, "--mcp-registry", network.mcpRegistryUrl];
  const operatorArgs = ["--operator-name", `Sandbox ${name}`, "--operator-contact", `info@${name}.example`];
  return startServerProcess(processManager, join(directory, name), [...offlineArgs, ...operatorArgs, ...args]);
}

async function startReferenceAndMirror(dependencies: RegistriesDependencies) {
  const { holders, externalHolders, tunnel } = dependencies.network;
  const reference = await startRegistry(dependencies, "registry", []);
  const listings = [
    ...holders.map(({ profile, descriptor }) => ({ host: profile.host, descriptor })),
    ...externalHolders,
  ];
  const submissions = new Map(
    await Promise.all(listings.map(({ host, descriptor }) => submitHolder(reference.url, host, descriptor))),
  );
  tunnel.sites.delete(UNREACHABLE_HOLDER.host);
  const [{ token }] = await Promise.all([
    reference.runAdminCommand<{ token: string }>("add-caller", "mirror"),
    reference.runAdminCommand("recheck", UNREACHABLE_HOLDER.host),
  ]);

  // Webhook URLs must be HTTPS, so the mirror gets a host behind the tunnel.
  const subscriptionArgs = ["--upstream-token", token, "--webhook-url", "https://mirror.example/adcp/webhook"];
  const mirrorStartup = startRegistry(dependencies, "mirror", ["--upstream", reference.url, ...subscriptionArgs]);
  tunnel.sites.set("mirror.example", async (request, response) =>
    forwardRequest((await mirrorStartup).url, request, response),
  );
  const mirror = await mirrorStartup;
  const [{ pin }] = await Promise.all([
    mirror.runAdminCommand<{ pin: string }>("pin"),
    mirror.waitForLog("subscribed to upstream"),
    pollJson(`${mirror.url}/readyz`, () => true, dependencies.shutdownSignal),
  ]);
  return { reference, mirror, pinnedMirrorUrl: pin, submissions };
}

/** §4: the holder accepts the registry's terms in its descriptor and submits its host. */
async function submitHolder(registryUrl: string, host: string, descriptor: Descriptor): Promise<[string, SubmitReply]> {
  descriptor.registry = { listing: "requested", terms: registryUrl + TERMS_PATH };
  const response = await fetch(registryUrl + SUBMIT_PATH, { method: "POST", body: JSON.stringify({ host }) });
  return [host, await response.json()];
}

/** Waits for the findings, corrects one falsified entry, and then exports and verifies the evidence of it. */
async function startAuditMirror(dependencies: RegistriesDependencies) {
  const { directory, network, processManager, shutdownSignal } = dependencies;
  const { tamperedUpstream, tamperedUpstreamUrl } = network;
  const pin = `${tamperedUpstreamUrl}#key=${tamperedUpstream.key}`;
  const auditMirror = await startRegistry(dependencies, "audit", ["--upstream", pin, "--grace", "1s"]);
  const hasFinalVerdicts = ({ hosts }: Report): boolean =>
    hosts.length > 0 && hosts.every(({ verdict }) => verdict !== "pending");
  const reportUrl = `${auditMirror.url}/report.json`;
  const { hosts } = await pollJson(reportUrl, hasFinalVerdicts, shutdownSignal);

  const { host } = MISATTRIBUTED_HOLDER;
  tamperedUpstream.restoreContact();
  const [{ key }] = await Promise.all([
    auditMirror.runAdminCommand<{ key: string }>("witness-key"),
    auditMirror.runAdminCommand("sync"),
  ]);
  const file = join(directory, "evidence.json");
  await processManager.run(["evidence", host, "--registry", auditMirror.url, "--out", file]);
  const verifyArgs = ["verify", file, "--key", key, `--key=${tamperedUpstream.key}`];
  const evidence = { host, verifyArgs, verifyOutput: await processManager.run(verifyArgs) };
  const discrepancies = hosts.filter(({ verdict }) => verdict === "differs");
  return { auditMirror, tamperedUpstreamUrl, discrepancies, evidence };
}

async function pollJson<Body>(url: string, isReady: (body: Body) => boolean, signal: AbortSignal): Promise<Body> {
  for (;;) {
    const response = await fetch(url, { signal });
    const body: Body = await response.json();
    if (response.ok && isReady(body)) return body;
    await setTimeout(POLL_INTERVAL_MS, undefined, { signal });
  }
}
