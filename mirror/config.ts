import { readFile } from "node:fs/promises";
import { parseSource, type Source } from "../discovery/registry/source.ts";
import { parseCidr } from "../net/http/cidr.ts";
import { getErrorMessage, IstoError } from "../schemas/rules/errors.ts";
import { tryDecodeText } from "../schemas/rules/json.ts";
import { MINUTE, SECOND } from "../schemas/rules/limits.ts";
import { TERMS_PATH } from "../schemas/rules/protocol.ts";
import { quoteText, sanitizeText } from "../schemas/rules/text.ts";
import { parseWitnessConfig, type WitnessConfig, type WitnessOptions } from "./witness-options.ts";

/** The flags of `isto serve`, before validation. Durations are milliseconds. */
export interface ServeOptions extends AdcpOptions, WitnessOptions {
  port: number;
  listen: string;
  publicUrl?: string;
  adminPort: number;
  data: string;
  database?: string;
  terms?: string;
  termsFile?: string;
  operatorName?: string;
  operatorContact?: string;
  checkInterval: number;
  mcpRegistry: string;
  trustProxy?: string[];
  outboundProxy?: string;
  allowNetwork?: string[];
  upstream?: string;
  peer?: string[];
  syncInterval: number;
  grace: number;
}

export interface AdcpOptions {
  oauthIssuer?: string;
  oauthAudience?: string;
  upstreamToken?: string;
  upstreamSigned?: boolean;
  upstreamAgent?: string;
  webhookUrl?: string;
  s3Endpoint?: string;
  s3Region?: string;
  s3AccessKeyId?: string;
  s3SecretAccessKey?: string;
  s3SessionToken?: string;
  warehouseUrl?: string;
  reportInterval: number;
}

/** Intervals and timeouts that have no flag. */
export const DEFAULT_TIMINGS = {
  /** The longest sleep of a background task. It bounds the delay after a step of the system clock. */
  maxSleepMs: MINUTE,
  /** The polling interval for changes that emit no event, such as other instances' writes to a shared store. */
  pollIntervalMs: 250,
  /** How long changes are collected before a snapshot is published in the background. */
  publishDelayMs: 200,
  /** The delay before a failed background task runs again. */
  retryDelayMs: 5 * SECOND,
  /** The minimum time between two syncs with upstream. */
  syncThrottleMs: SECOND / 2,
  leaseDurationMs: 15 * SECOND,
  /** How long a request waits for another instance's snapshot before the previous one is served. */
  snapshotLoadTimeoutMs: 2 * SECOND,
  /** How long PostgreSQL may leave a query unanswered before its connection is tested. */
  databaseTimeoutMs: 5 * SECOND,
  /** The time in which a client must send a request's headers and body. */
  requestTimeoutMs: 15 * SECOND,
  /** How long in-flight requests may continue after the shutdown signal. */
  shutdownTimeoutMs: 3 * SECOND,
};

export type Timings = typeof DEFAULT_TIMINGS;

/** The validated configuration of one instance. */
export interface RegistryServerConfig {
  listenAddress: string;
  port: number;
  adminPort: number;
  dataDirectory: string;
  databaseUrl?: string;
  /** The origin at which clients reach this registry, without a trailing slash. */
  publicUrl: string;
  termsUrl: string;
  operator: {
    name: string;
    contact?: string;
    /** The operator's own terms, as plain text with blank lines between paragraphs. */
    terms?: string;
  };
  checkIntervalMs: number;
  /** The base URL for MCP Registry lookups (§8). Undefined disables them. */
  mcpRegistry?: string;
  trustProxy: string[];
  allowNetwork?: string[];
  outboundProxy?: string;
  /** Present on a mirror. */
  mirror?: MirrorConfig;
  /** The witnesses that are asked to cosign this registry's log. */
  witnesses?: WitnessConfig;
  adcp: AdcpOptions;
  timings: Timings;
}

export interface MirrorConfig {
  upstream: Source;
  peers: Source[];
  syncIntervalMs: number;
  graceMs: number;
}

/** `listenUrl` is the default for `--public-url`. */
export async function loadConfig(
  options: ServeOptions,
  listenUrl: string,
  timings: Partial<Timings> = {},
): Promise<RegistryServerConfig> {
  const publicUrl = parseHttpUrl("--public-url", options.publicUrl ?? listenUrl);
  return {
    listenAddress: options.listen,
    port: options.port,
    adminPort: options.adminPort,
    dataDirectory: options.data,
    databaseUrl: options.database,
    publicUrl,
    termsUrl: parseHttpUrl("--terms", options.terms ?? `${publicUrl}${TERMS_PATH}`),
    operator: {
      name: sanitizeText(options.operatorName ?? "") || new URL(publicUrl).host,
      contact: options.operatorContact && sanitizeText(options.operatorContact),
      terms: options.termsFile && (await readTermsFile(options.termsFile)),
    },
    checkIntervalMs: options.checkInterval,
    mcpRegistry: options.mcpRegistry === "off" ? undefined : parseHttpUrl("--mcp-registry", options.mcpRegistry),
    trustProxy: (options.trustProxy ?? []).map((text) => parseCidr(text, "--trust-proxy").join("/")),
    allowNetwork: options.allowNetwork,
    outboundProxy: options.outboundProxy,
    mirror: parseMirrorConfig(options),
    witnesses: parseWitnessConfig(options),
    adcp: options,
    timings: { ...DEFAULT_TIMINGS, ...timings },
  };
}

function parseMirrorConfig({ upstream, peer = [], syncInterval, grace }: ServeOptions): MirrorConfig | undefined {
  if (!upstream && peer.length > 0) throw new IstoError("input", "--peer is for a mirror: pass --upstream too.");
  if (!upstream) return undefined;
  return {
    upstream: parseSource(upstream),
    peers: peer.map(parseSource),
    syncIntervalMs: syncInterval,
    graceMs: grace,
  };
}

function parseHttpUrl(flag: string, text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href.replace(/\/$/, "");
  throw new IstoError("input", `${flag} takes an https:// or http:// URL with no password, not ${quoteText(text)}.`);
}

async function readTermsFile(file: string): Promise<string> {
  const text = await readFile(file).then(tryDecodeText, (cause) => {
    throw new IstoError("input", `Can't read --terms-file: ${getErrorMessage(cause)}`, { cause });
  });
  if (text === undefined) throw new IstoError("input", `${file} is not UTF-8. Save it as UTF-8.`);
  if (text.trim() === "") throw new IstoError("input", `--terms-file ${file} is empty.`);
  return text.replace(/\r\n?/g, "\n");
}
