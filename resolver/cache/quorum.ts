import type { ActiveServer } from "../../discovery/registry/result.ts";
import type { Source } from "../../discovery/registry/source.ts";

type VotedField = "countries" | "categories" | "languages" | "profiles" | "tools";

/** Groups sources that share a pinned key, directly or through another source. Each group is one voter. */
export function groupSourcesByKey(sources: readonly Source[]): Source[][] {
  let groups: Source[][] = [];
  for (const source of sources) {
    const sharesKey = (group: Source[]): boolean =>
      group.some(({ keys }) => keys.some((key) => source.keys.includes(key)));
    groups = [...groups.filter((group) => !sharesKey(group)), [...groups.filter(sharesKey).flat(), source]];
  }
  return groups;
}

/**
 * Returns the servers that at least `quorum` lists contain with the same URL and operator. Each country, category,
 * language, profile and tool needs the quorum too, so that one list cannot add values to a real holder.
 */
export function listAgreedServers(lists: readonly (readonly ActiveServer[])[], quorum: number): ActiveServer[] {
  const votesByServer = new Map<string, ActiveServer[]>();
  for (const list of lists) {
    // A list has one vote per server, even if it contains duplicates.
    for (const [key, server] of new Map(list.map((server) => [`${server.url} ${server.operator}`, server]))) {
      votesByServer.set(key, [...(votesByServer.get(key) ?? []), server]);
    }
  }
  return [...votesByServer.values()]
    .filter((votes) => votes.length >= quorum)
    .map((votes) => mergeVotes(votes, quorum));
}

function mergeVotes(votes: ActiveServer[], quorum: number): ActiveServer {
  const listAgreedValues = (field: VotedField): string[] =>
    [...new Set(votes.flatMap((vote) => vote[field]))].filter(
      (value) => votes.filter((vote) => vote[field].includes(value)).length >= quorum,
    );
  return {
    ...(votes[0] as ActiveServer),
    countries: listAgreedValues("countries"),
    categories: listAgreedValues("categories"),
    languages: listAgreedValues("languages"),
    profiles: listAgreedValues("profiles"),
    tools: listAgreedValues("tools"),
  };
}
