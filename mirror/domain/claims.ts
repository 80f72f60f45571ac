import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import type { Entry, ListedServer } from "../../schemas/json/generated/registry.ts";
import type { Difference } from "../../schemas/json/generated/report.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import type { Claim, ClaimedServer } from "./host-record.ts";
import { isFailingStatus } from "./status.ts";

const DECLARED_SERVER_FIELDS = [
  "binding",
  "profiles",
  "countries",
  "categories",
  "languages",
  "mcpRegistryName",
  "deprecated",
] as const;

/** The value of `comparedFields` in the report. */
export const COMPARED_FIELDS = [
  "listing",
  "operator.name",
  "operator.contact",
  ...["url", ...DECLARED_SERVER_FIELDS, "status", "tools", "serverName"].map((name) => `servers.${name}`),
];

type FieldValue = string | boolean | string[] | null;

export function toClaim({ declared, servers }: Entry): Claim {
  return {
    operator: declared.operator,
    // One server beyond the limit is enough to produce a difference.
    servers: servers.slice(0, limits.serversPerDescriptor + 1).map(({ declared, observed }) => ({
      declared,
      active: observed.status === "active",
      failing: isFailingStatus(observed.status) || undefined,
      tools: observed.tools,
      serverName: observed.serverName,
    })),
  };
}

export function getStatusField(serverUrl: string): string {
  return `servers[${serverUrl}].status`;
}

/** The fields in which upstream's claim and this mirror's entry disagree. Lists are compared as sets. */
export function compareClaim(claim: Claim, entry: Entry): Difference[] {
  const { operator } = entry.declared;
  const listUrls = (servers: { declared: DeclaredServer }[]): string[] => servers.map(({ declared }) => declared.url);
  const differences = [
    ...compareField("operator.name", claim.operator.name, operator.name),
    ...compareField("operator.contact", claim.operator.contact, operator.contact),
    ...compareField("servers.url", listUrls(claim.servers), listUrls(entry.servers)),
    ...claim.servers.flatMap((claimedServer) => {
      const localServer = entry.servers.find(({ declared }) => declared.url === claimedServer.declared.url);
      return localServer
        ? [...compareDeclaredFields(claimedServer, localServer), ...compareObservedFields(claimedServer, localServer)]
        : [];
    }),
  ];
  // Upstream may repeat a server, which must not multiply the size of the report.
  return differences.filter(({ field }, index) => differences.findIndex((other) => other.field === field) === index);
}

/** Whether `entry`, an object of upstream's log, states `claim`. */
export function matchesClaim(claim: Claim, entry: Entry): boolean {
  return compareClaim(claim, entry).every(({ field }) => isUnloggedField(field));
}

/** `serverName` is the one compared field that is not in upstream's log. */
export function isUnloggedField(field: string): boolean {
  return field.endsWith(".serverName");
}

function compareDeclaredFields(claimedServer: ClaimedServer, localServer: ListedServer): Difference[] {
  return DECLARED_SERVER_FIELDS.flatMap((name) => {
    const defaultValue = name === "deprecated" ? false : null;
    const field = `servers[${localServer.declared.url}].${name}`;
    return compareField(
      field,
      claimedServer.declared[name] ?? defaultValue,
      localServer.declared[name] ?? defaultValue,
    );
  });
}

function compareObservedFields(
  claimedServer: ClaimedServer,
  { declared: { url }, observed }: ListedServer,
): Difference[] {
  const { status, tools = [], serverName = null } = observed;
  if (claimedServer.active !== (status === "active")) {
    return [{ field: getStatusField(url), upstream: claimedServer.active ? "active" : "not active", observed: status }];
  }
  // The tools and the name of a failing server date from its last successful check.
  if (!claimedServer.active) return [];
  const isToolListComplete = tools.length < limits.publishedTools;
  return [
    ...(claimedServer.tools && isToolListComplete
      ? compareField(`servers[${url}].tools`, claimedServer.tools, tools)
      : []),
    ...(claimedServer.serverName
      ? compareField(`servers[${url}].serverName`, claimedServer.serverName, serverName)
      : []),
  ];
}

function compareField(field: string, upstream: FieldValue, observed: FieldValue): Difference[] {
  if (!Array.isArray(upstream) || !Array.isArray(observed)) {
    return upstream === observed ? [] : [{ field, upstream, observed }];
  }
  const [upstreamOnly, observedOnly] = [subtractItems(upstream, observed), subtractItems(observed, upstream)];
  if (upstreamOnly.length === 0 && observedOnly.length === 0) return [];
  if (JSON.stringify([upstream, observed]).length <= limits.differenceLength) return [{ field, upstream, observed }];
  return [{ field, upstream: truncateList(upstreamOnly), observed: observedOnly, differingItemsOnly: true }];
}

function subtractItems(items: string[], excludedItems: string[]): string[] {
  const excluded = new Set(excludedItems);
  return [...new Set(items)].filter((item) => !excluded.has(item));
}

/** Limits a list from upstream to the size of a descriptor, so every list that a holder could declare is complete. */
function truncateList(items: string[]): string[] {
  let length = 0;
  const retained = items.filter((item) => {
    length += item.length + '"",'.length;
    return length <= limits.descriptorBytes;
  });
  const omittedCount = items.length - retained.length;
  const sanitized = retained.map((item) => sanitizeText(item, limits.descriptorBytes));
  return omittedCount > 0 ? [...sanitized, `(${omittedCount} more items)`] : sanitized;
}
