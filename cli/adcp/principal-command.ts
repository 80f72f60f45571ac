import { randomUUID } from "node:crypto";
import { type Credential, withAgentClient } from "../../mirror/adcp/client/agent-client.ts";
import { getAgentUrl } from "../../mirror/adcp/protocol.ts";
import { createHttpClient } from "../../net/http/http-client.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { formatAsText } from "../format-as-text.ts";
import { readKeyFile, readRequestFile } from "./input-files.ts";

interface PrincipalOptions {
  agent: string;
  token?: string;
  signingKey?: string;
  json?: boolean;
}

export function showPrincipal(options: PrincipalOptions): Promise<void> {
  return printTaskResult("get_principal", {}, options);
}

export async function applyPrincipal(file: string, options: PrincipalOptions & { dryRun?: boolean }): Promise<void> {
  const request = await readRequestFile(file);
  // An idempotency_key from the file would make every later run a replay of the first.
  const args = { ...request, idempotency_key: randomUUID(), ...(options.dryRun && { dry_run: true }) };
  await printTaskResult("sync_principal", args, options);
}

async function printTaskResult(task: string, args: Record<string, unknown>, options: PrincipalOptions): Promise<void> {
  const callOptions = { urlPolicy: "trusted", credential: await loadCredential(options) } as const;
  const httpClient = createHttpClient({ profile: "personal", proxy: "environment" });
  const { result, ext } = await withAgentClient(httpClient, toEndpointUrl(options.agent), callOptions, (runTask) =>
    runTask(task, args),
  ).finally(httpClient.close);
  if (!isObject(result)) throw new IstoError("unavailable", `The agent's reply to ${task} has no result.`);
  const delivery = isObject(ext) && isObject(ext.isto) && ext.isto.delivery;
  const output = isObject(delivery) ? { ...result, delivery } : result;
  console.log(options.json ? JSON.stringify(output, null, 2) : formatAsText(output));
}

async function loadCredential({ token, signingKey }: PrincipalOptions): Promise<Credential> {
  if (token) return { token };
  if (signingKey) return { key: await readKeyFile(signingKey), now: Date.now };
  throw new IstoError(
    "input",
    "--token (or ISTO_TOKEN) or --signing-key is required. The agent's operator issues tokens.",
  );
}

function toEndpointUrl(input: string): string {
  const text = input.trim();
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url) return text;
  return url.href === `${url.origin}/` ? getAgentUrl(url.origin) : url.href;
}
