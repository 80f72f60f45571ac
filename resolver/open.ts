import { type AgentFlags, createRegistryConfigReader, toResolverOptions } from "./agent-flags.ts";
import { assembleResolver } from "./resolver.ts";
import type { Resolver, ResolverOptions } from "./types.ts";

export { type AgentFlags, getHomeDirectory } from "./agent-flags.ts";

/** Opens the resolver of a command on a person's computer. */
export function openResolver(flags: AgentFlags, overrides: ResolverOptions = {}): Resolver {
  const options = toResolverOptions(flags);
  return assembleResolver({ ...options, ...overrides }, createRegistryConfigReader(flags, options.home));
}
