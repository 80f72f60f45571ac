import type { Entry, ListedServer } from "../../schemas/json/generated/registry.ts";

export type EntryField = keyof ReturnType<typeof getOperatorFields> | keyof ReturnType<typeof getServerFields>;

/** The values that only the earlier or only the later entry has. A scalar field has at most one of each. */
export interface FieldChange {
  field: EntryField;
  /** Absent for a field of the operator, and for a server's URL. */
  serverUrl?: string | undefined;
  removed: string[];
  added: string[];
}

type FieldValues = Partial<Record<EntryField, readonly string[]>>;

/** Compares lists as sets, and matches servers by URL. */
export function diffEntries(before: Entry, after: Entry): FieldChange[] {
  const findServer = ({ servers }: Entry, { declared: { url } }: ListedServer) =>
    servers.find(({ declared }) => declared.url === url);
  const removedServers = before.servers.filter((server) => !findServer(after, server));
  const addedServers = after.servers.filter((server) => !findServer(before, server));
  // One removal with one addition is a server that has moved.
  const movedServer = removedServers.length === 1 && addedServers.length === 1 ? removedServers[0] : undefined;
  return [
    ...diffFields(getOperatorFields(before), getOperatorFields(after)),
    ...after.servers.flatMap((server) => {
      const previous = findServer(before, server) ?? movedServer;
      return diffFields(previous ? getServerFields(previous) : {}, getServerFields(server), server.declared.url);
    }),
    ...(movedServer ? [] : removedServers).flatMap(({ declared }) => diffFields({ url: [declared.url] }, { url: [] })),
  ];
}

function diffFields(before: FieldValues, after: FieldValues, serverUrl?: string): FieldChange[] {
  return (Object.keys(after) as EntryField[]).flatMap((field) => {
    const [oldValues, newValues] = [new Set(before[field]), new Set(after[field])];
    const removed = [...oldValues].filter((value) => !newValues.has(value));
    const added = [...newValues].filter((value) => !oldValues.has(value));
    if (removed.length + added.length === 0) return [];
    return [{ field, serverUrl: field === "url" ? undefined : serverUrl, removed, added }];
  });
}

function getOperatorFields({ declared: { operator } }: Entry) {
  return { name: [operator.name], contact: [operator.contact] };
}

function getServerFields({ declared, observed }: ListedServer) {
  return {
    url: [declared.url],
    status: [observed.status],
    binding: [declared.binding],
    profiles: declared.profiles,
    countries: declared.countries,
    categories: declared.categories,
    languages: declared.languages,
    mcpRegistryName: declared.mcpRegistryName ? [declared.mcpRegistryName] : [],
    deprecated: declared.deprecated ? ["yes"] : [],
    tools: observed.tools ?? [],
  };
}
