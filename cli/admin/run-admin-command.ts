import { resolve } from "node:path";
import type { AdminCommandDefinition, AdminOptions, AdminRequest } from "../../mirror/http/admin/admin-command.ts";
import { getOperatorName } from "../../mirror/services/moderation/operator-name.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { formatAsText } from "../format-as-text.ts";
import { ServerNotRunningError, sendAdminRequest } from "./admin-client.ts";

export interface AdminFlags extends AdminOptions {
  data: string;
  database?: string;
  json?: boolean;
  reason?: string;
  actor?: string;
}

/** Runs the command and prints its result. The exit code is 1 if the result has `failed: true`. */
export async function runAdminCommand(
  name: string,
  definition: AdminCommandDefinition,
  rawArguments: string[],
  flags: AdminFlags,
): Promise<void> {
  const { argumentNames = [], options = {} } = definition;
  const request: AdminRequest = {
    args: rawArguments.map((value, index) => normalizeArgument(argumentNames[index], value)),
    options: Object.fromEntries(Object.keys(options).map((optionName) => [optionName, flags[optionName]])),
    reason: flags.reason,
    actor: flags.actor ?? getOperatorName(),
  };
  const result = await executeCommand(name, request, flags);
  console.log(flags.json ? JSON.stringify(result, null, 2) : formatAsText(result));
  if ("failed" in result && result.failed === true) process.exitCode = 1;
}

function normalizeArgument(name: string | undefined, value: string): string {
  if (name === "host") return parseHost(value);
  return name === "file" ? resolve(value) : value;
}

async function executeCommand(name: string, request: AdminRequest, flags: AdminFlags): Promise<object> {
  const { data: dataDirectory, database } = flags;
  if (name === "import" || name === "block-file") {
    const { blockHostList, importHostList } = await import("./host-list-commands.ts");
    const sendBatch = (args: string[]) => sendAdminRequest(dataDirectory, name, { ...request, args });
    return (name === "import" ? importHostList : blockHostList)(String(request.args[0]), sendBatch);
  }
  try {
    return await sendAdminRequest(dataDirectory, name, request);
  } catch (error) {
    if (name !== "trail" || !(error instanceof ServerNotRunningError)) throw error;
    const { readStoredAuditLog } = await import("./stored-audit-log.ts");
    return { trail: await readStoredAuditLog({ dataDirectory, database }, request.options ?? {}) };
  }
}
