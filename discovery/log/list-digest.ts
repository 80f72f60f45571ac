import type { Entry, ListedServer } from "../../schemas/json/generated/registry.ts";
import { hashText, type Leaf } from "./leaf.ts";

/** The hash of each listed host's entry object, by host. */
export type ListState = Map<string, string>;

/** Replays one leaf. Verdicts and snapshots do not change the list. */
export function applyLeaf(state: ListState, leaf: Leaf): void {
  if (leaf.type === "withdrawn" || leaf.type === "removed") state.delete(leaf.host);
  else if (leaf.type !== "verdict" && leaf.type !== "snapshot") state.set(leaf.host, leaf.object);
}

/** The SHA-256 of the lines `HOST HASH\n`, sorted by host. It needs no object, so deleting one does not affect it. */
export function computeListDigest(state: ListState): string {
  return hashText(serializeState(state));
}

/** The digest of entries as `readRegistry` returns them. */
export function computeEntriesDigest(entries: readonly Entry[]): string {
  return computeListDigest(new Map(entries.map((entry) => [entry.id, hashText(serializeEntry(entry))])));
}

/** The lines of `hosts`, which default to every host in sorted order. */
export function serializeState(state: ListState, hosts = [...state.keys()].sort()): string {
  return hosts.map((host) => `${host} ${state.get(host)}\n`).join("");
}

/**
 * The body of an entry's object: the part of a normalized entry that decides whether a query finds it, which is itself
 * a valid entry. The keys are written in sorted order, which gives RFC 8785 JSON without sorting them for each entry.
 */
export function serializeEntry({ id, declared: { operator }, servers }: Entry): string {
  const declared = { operator: { contact: operator.contact, name: operator.name } };
  return JSON.stringify({ declared, id, servers: servers.map(selectServerFields) });
}

function selectServerFields({ declared, observed }: ListedServer): ListedServer {
  const { binding, categories, countries, deprecated, languages, mcpRegistryName, profiles, url } = declared;
  return {
    declared: { binding, categories, countries, deprecated, languages, mcpRegistryName, profiles, url },
    observed: { status: observed.status, tools: observed.tools?.toSorted() },
  };
}
