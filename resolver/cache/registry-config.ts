import { parseSource, type Source } from "../../discovery/registry/source.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { REFERENCE_REGISTRY } from "../../schemas/rules/protocol.ts";
import { groupSourcesByKey } from "./quorum.ts";

/** The trusted registries in order of priority, and how many of them must list a server. */
export interface RegistryConfig {
  sources: Source[];
  quorum: number;
}

export function parseRegistryConfig(options: { registries?: string[]; quorum?: number }): RegistryConfig {
  const { registries = [REFERENCE_REGISTRY], quorum = 1 } = options;
  if (!Array.isArray(registries)) throw new IstoError("input", "registries must be a list of URLs.");
  const sourcesByUrl = new Map<string, Source>();
  for (const source of registries.map(parseSource)) {
    sourcesByUrl.set(source.url, mergeSources(sourcesByUrl.get(source.url) ?? source, source));
  }
  const sources = [...sourcesByUrl.values()];

  if (!Number.isInteger(quorum) || quorum < 1) {
    throw new IstoError("input", `quorum must be a whole number of at least 1; received ${quorum}.`);
  }
  const voterCount = groupSourcesByKey(sources).length;
  if (quorum > Math.max(1, voterCount)) {
    const hint = voterCount < sources.length ? " Addresses that are pinned to the same key count as one registry." : "";
    throw new IstoError(
      "input",
      `A quorum of ${quorum} needs ${quorum} different registries, not ${voterCount}.${hint}`,
    );
  }
  return { sources, quorum };
}

/** A repeated URL is one source, which has keys and witnesses if any of its occurrences does. */
function mergeSources(first: Source, second: Source): Source {
  const log = first.log ?? second.log;
  if (second.log && JSON.stringify(second.log) !== JSON.stringify(log)) {
    throw new IstoError("input", `${first.url} is pinned twice with different logs or witnesses. Keep one pin.`);
  }
  return { url: first.url, keys: [...new Set([...first.keys, ...second.keys])].sort(), ...(log && { log }) };
}
