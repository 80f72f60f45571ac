import { describeQuery, parseQuery, type Query } from "../../discovery/registry/query.ts";
import { openResolver } from "../../resolver/open.ts";
import { PROMPT_NOTICE } from "../../resolver/selection/format-prompt.ts";
import { listPreferredIdentities, type Preference } from "../../resolver/selection/preference.ts";
import type { Chooser } from "../../resolver/selection/prompt.ts";
import { hasTerminal, terminalChooser } from "../../resolver/selection/terminal-chooser.ts";
import type { Resolver } from "../../resolver/types.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { formatHolder, printLines, type ResolverFlags, reportFailure } from "./output.ts";

export async function runChoose(rawQuery: Query, flags: ResolverFlags): Promise<void> {
  const query = parseQuery(rawQuery);
  const chooser = hasTerminal() ? terminalChooser : createNonInteractiveChooser(flags);
  const forgetHint = `To change your remembered choice: isto forget ${query.country} ${query.category}`;
  const result = await withResolver(flags, async (resolver) => {
    const resolution = await resolver.resolve(query, { chooser, multiple: true });
    if (resolution.outcome !== "refused") return resolution;
    // The registry may list a remembered holder for hours after its descriptor has changed.
    const hasPreference = (await resolver.preferences()).some(
      ({ country, category }) => country === query.country && category === query.category,
    );
    return hasPreference ? { ...resolution, message: `${resolution.message} ${forgetHint}` } : resolution;
  });
  if (flags.json) printLines([JSON.stringify(result)]);
  else if (result.outcome === "chosen") {
    printLines([...result.holders.map(formatHolder), ...(result.how === "remembered" ? [forgetHint] : [])]);
    for (const { message } of result.unverified ?? []) process.stderr.write(`${message}\n`);
  }
  reportFailure(result, flags);
}

export async function runPrefer(query: Query, host: string, flags: ResolverFlags): Promise<void> {
  const preference = await withResolver(flags, (resolver) => resolver.prefer(query, host));
  printLines([
    `Remembered ${formatPreference(preference)}.`,
    `To undo it: isto forget ${preference.country} ${preference.category}`,
  ]);
}

export async function runForget(filter: Partial<Query>, flags: ResolverFlags): Promise<void> {
  const deletedPreferences = await withResolver(flags, (resolver) => resolver.forget(filter));
  const lines = deletedPreferences.map((preference) => `Forgot ${formatPreference(preference)}.`);
  printLines(lines.length > 0 ? lines : ["There was nothing to forget."]);
}

function withResolver<Result>(
  flags: ResolverFlags,
  operation: (resolver: Resolver) => Promise<Result>,
): Promise<Result> {
  const resolver = openResolver(flags);
  return operation(resolver).finally(() => resolver.close());
}

/** §7.2: prints the options and fails, because only the person may select a holder. */
function createNonInteractiveChooser({ json }: ResolverFlags): Chooser {
  return async ({ query, rows }) => {
    if (!json) printLines([...rows.flatMap((row) => row.options.map(formatHolder)), "", PROMPT_NOTICE]);
    const command = `isto prefer ${query.country} ${query.category} HOST`;
    throw new IstoError("input", `Choosing a holder requires a terminal. To save a preference instead: ${command}`);
  };
}

function formatPreference(preference: Preference): string {
  const { country, category } = preference;
  const holders = listPreferredIdentities(preference).map(({ host, operator }) => `${host} (${operator})`);
  return `${holders.join(", ")} for ${describeQuery({ country, category })}`;
}
