import type { Source } from "../../discovery/registry/source.ts";
import { type HostStatus, validate } from "../../schemas/json/generated/host-status.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { HOST_STATUS_PATH } from "../../schemas/rules/protocol.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { formatProblems, formatServerStatus } from "./format-problems.ts";
import { parseSingleSource, requestFromRegistry } from "./registry-request.ts";
import { fetchEntries, getStatusFromList } from "./status-from-list.ts";

type StatusFetcher = (host: string) => Promise<HostStatus>;

const STATE_DESCRIPTIONS: Record<HostStatus["state"], string> = {
  listed: "is listed at",
  failing: "is failing its check at",
  withdrawn: "is withdrawn from",
  removed: "is removed from",
  unknown: "is not listed at",
};

export async function runStatusCommand(
  argument: string,
  { registry = [], json }: { registry?: string[]; json?: true },
): Promise<void> {
  const host = parseHost(argument);
  const source = parseSingleSource(registry);
  const fetchStatus = createStatusFetcher(source);
  const hostStatus = await fetchStatus(host);
  const suggestedHost = hostStatus.state === "unknown" ? await findListedAlias(host, fetchStatus) : undefined;
  if (json) console.log(JSON.stringify({ ...hostStatus, suggestedHost }, null, 2));
  else {
    console.log(formatHostStatus(hostStatus, new URL(source.url).host));
    if (suggestedHost) console.log(`Did you mean ${suggestedHost}? That host is in the list.`);
  }
  if (!isOffered(hostStatus)) process.exitCode = 1;
}

function isOffered({ state, servers }: HostStatus): boolean {
  return state === "listed" && servers.some(({ status }) => status === "active");
}

function createStatusFetcher(source: Source): StatusFetcher {
  let entries: ReturnType<typeof fetchEntries> | undefined;
  return async (host) => {
    const reported = await fetchHostStatus(new URL(`.${HOST_STATUS_PATH}/${host}`, source.url));
    if (reported && source.keys.length === 0) return reported;
    entries ??= fetchEntries(source);
    const listed = getStatusFromList(await entries, host);
    // The endpoint is unsigned, so with a pin it may add details but not contradict the signed list.
    return reported && isOffered(reported) === isOffered(listed) ? reported : listed;
  };
}

/** Returns `host` with `www.` added or removed, if the list has that entry. A failed request only omits the suggestion. */
async function findListedAlias(host: string, fetchStatus: StatusFetcher): Promise<string | undefined> {
  const alias = host.startsWith("www.") ? host.slice("www.".length) : `www.${host}`;
  const aliasStatus = await fetchStatus(alias).catch(() => undefined);
  return aliasStatus?.state === "listed" || aliasStatus?.state === "failing" ? alias : undefined;
}

/** Resolves to `undefined` if the registry lacks this endpoint, which the specification does not define. */
async function fetchHostStatus(url: URL): Promise<HostStatus | undefined> {
  const { status, body } = await requestFromRegistry(url);
  const hostStatus = tryParseJson(decodeText(body));
  if (status === 200 && validate(hostStatus)) return hostStatus;
  if (status < 500 && status !== 429) return undefined;
  throw new IstoError("unavailable", `${url} answered with status ${status}.`);
}

function formatHostStatus(hostStatus: HostStatus, registryHost: string): string {
  const { host, state, since, reason, removalClass, checkedAt, nextCheckAt, outageSuspected, servers } = hostStatus;
  const summaryLines = [
    `${host} ${STATE_DESCRIPTIONS[state]} ${registryHost}${since ? ` since ${since}` : ""}.`,
    reason && `Reason: ${reason}`,
    removalClass && `Removal class: ${removalClass}`,
    state === "listed" && !isOffered(hostStatus) && "No server is active, so agents do not offer this host.",
    outageSuspected && "The registry suspects an outage of its own network, so this result may be out of date.",
    checkedAt && `Last check: ${checkedAt}`,
    nextCheckAt && `Next check: ${nextCheckAt}`,
  ];
  return [
    ...summaryLines.flatMap((line) => (line ? sanitizeText(line, limits.holderTextLength) : [])),
    ...servers.flatMap((server) => [
      formatServerStatus(server),
      ...(server.problem ? [`  ${sanitizeText(server.problem, limits.holderTextLength)}`] : []),
    ]),
    ...formatProblems("Problem", hostStatus.problems),
    ...formatProblems("Warning", hostStatus.warnings),
  ].join("\n");
}
