import { InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { REFERENCE_REGISTRY } from "../schemas/rules/protocol.ts";

/** A repeatable option. Commas and spaces also separate values, because an environment variable can be set only once. */
export function createListOption<Usage extends string>(usage: Usage, description: string) {
  return new Option(usage, `${description} (repeatable)`).argParser((text, previous: string[] | undefined) => [
    ...(previous ?? []),
    ...text.split(/[\s,]+/).filter(Boolean),
  ]);
}

export function createIntegerParser(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
  };
}

export const createRegistryOption = () =>
  createListOption(
    "--registry <url>",
    `a registry, as URL or URL#key=KEY to pin it; ${REFERENCE_REGISTRY} if none is given`,
  );

export const createQuorumOption = () =>
  new Option("--quorum <n>", "offer a server only if this many registries list it").argParser(
    createIntegerParser(1, 100),
  );

export const createHomeOption = () =>
  new Option("--home <dir>", "the directory for the registry cache, preferences and saved wishes");

export const createAllowNetworkOption = () =>
  createListOption("--allow-network <cidr>", "a private address range that may be contacted");

export const createJsonOption = () => new Option("--json", "print JSON");
