import { randomBytes } from "node:crypto";
import { styleText } from "node:util";
import { paths } from "../mirror/http/pages/paths.ts";
import type { HostReport } from "../schemas/json/generated/report.ts";
import { TERMS_PATH } from "../schemas/rules/protocol.ts";
import type { ExternalHolder } from "./external-holder.ts";
import { formatCommandLine, formatExportCommand } from "./format-command-line.ts";
import type { Environment } from "./process-manager.ts";
import type { Registries } from "./registries.ts";
import { CONTACT_FIELD_HOLDER, REGISTRY_HOST, SAMPLE_WISH, UNREACHABLE_HOLDER } from "./sample-profiles.ts";

interface SandboxInfo extends Registries {
  externalHolders: ExternalHolder[];
  holderPagesUrl: string;
  networkEnv: Environment;
  home: string;
}

/** Formats the startup summary and the commands to try. */
export function formatInstructions(info: SandboxInfo): string {
  const { reference, mirror, auditMirror, submissions, discrepancies, holderPagesUrl, externalHolders } = info;
  const listedCount = [...submissions.values()].filter((reply) => reply.listed).length;
  const refusals = [...submissions].flatMap(([host, reply]) =>
    reply.listed ? [] : `${host} was refused: ${reply.problems[0]?.message}`,
  );
  const sections = {
    "In a browser": [
      `Reference registry  ${reference.url}${paths.holders}`,
      `Mirror              ${mirror.url}${paths.holders}`,
      `Discrepancies       ${auditMirror.url}${paths.verdicts}`,
      `Holder pages        ${holderPagesUrl}/  (give consent, or withdraw a listing)`,
    ],
    [`${listedCount} of ${submissions.size} holders are listed`]: [
      ...externalHolders.map(({ host, targetUrl }) => `${host} forwards to your server at ${targetUrl}`),
      ...refusals,
      `${UNREACHABLE_HOLDER.host} became unreachable after it was listed.`,
    ],
    "A second mirror found discrepancies in a tampered upstream": discrepancies.map(formatDiscrepancy),
    [`Upstream has since corrected ${info.evidence.host}, but isto verify still proves what it listed`]:
      info.evidence.verifyOutput.split("\n").filter(Boolean),
    ...formatCommands(info),
  };
  const blocks = Object.entries(sections).map(([title, lines]) => [styleText("bold", title), ...lines].join("\n  "));
  return `\n${blocks.join("\n\n")}\n`;
}

function formatCommands(info: SandboxInfo): Record<string, string[]> {
  const { reference, mirror, pinnedMirrorUrl, tamperedUpstreamUrl, holderPagesUrl, networkEnv, home } = info;
  const formatCommand = (...args: string[]): string[] => [formatCommandLine(networkEnv, args)];
  const buildAgentFlags = (registry: string): string[] => ["--registry", registry, "--home", home];
  const { country, category } = SAMPLE_WISH;
  const pinnedFlags = buildAgentFlags(pinnedMirrorUrl);
  return {
    "In a second terminal, find holders": formatCommand("find", country, category, ...buildAgentFlags(mirror.url)),
    "Open the desktop app": formatCommand("desktop", ...pinnedFlags, "--sandbox-url", holderPagesUrl),
    "See why a holder was refused": formatCommand(
      "check",
      CONTACT_FIELD_HOLDER.host,
      "--terms",
      reference.url + TERMS_PATH,
    ),
    "Audit the tampered upstream": formatCommand("audit", tamperedUpstreamUrl),
    "Verify the evidence again, for example after you edit the file": formatCommand(...info.evidence.verifyArgs),
    "Serve many people over HTTP (send the token as a bearer token, and an Isto-Person header)": formatCommand(
      "proxy",
      "--http",
      "--host-token",
      randomBytes(16).toString("hex"),
      ...pinnedFlags,
    ),
    "Connect an agent app (isto connect --help lists the others; --remove undoes it)": formatCommand(
      "connect",
      "claude-desktop",
      ...pinnedFlags,
    ),
    "Create an API key for the registry's AdCP endpoint (set ISTO_TOKEN to it)": formatCommand(
      "admin",
      "add-caller",
      "my-caller",
      "--data",
      reference.dataDirectory,
    ),
    "Set up a terminal for the manual's examples": [
      formatExportCommand({
        ...networkEnv,
        ISTO_REGISTRY: `https://${REGISTRY_HOST}`,
        ISTO_AGENT: reference.url,
        ISTO_HOME: home,
        ISTO_SANDBOX_URL: holderPagesUrl,
        ISTO_TERMS: reference.url + TERMS_PATH,
        ISTO_MCP_REGISTRY: "off",
        ISTO_OUTBOUND_PROXY: String(networkEnv.HTTPS_PROXY),
      }),
    ],
  };
}

function formatDiscrepancy({ id, differences: [difference] }: HostReport): string {
  return `${id}: upstream lists ${difference?.upstream}, the mirror observed ${difference?.observed}`;
}
