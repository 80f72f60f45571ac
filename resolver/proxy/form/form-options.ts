import { formatHolderLine } from "../../selection/format-prompt.ts";
import type { Prompt, PromptOption, PromptRow } from "../../selection/prompt.ts";

/** With the look-alike marker, this fits the 48 characters of a label that Claude Code shows. */
const MAX_HOST_LENGTH = 28;
const LOOK_ALIKE_MARKER = " (look-alike name!)";

export interface FormOption {
  /** Some agent apps display this instead of `label`, so it contains the host too. */
  value: string;
  label: string;
  /** Set if the option opens a second form with the servers of this domain. */
  domain?: string;
  /** Set if the option selects several holders. */
  urls?: string[];
}

/** VS Code and Codex preselect the first option, so the first option is never a holder. */
export const CANCEL_OPTION: FormOption = { value: "none", label: "None: send nothing" };

/** One option per registrable domain, or with `domain` one per server of that domain. */
export function listFormOptions({ rows, replaces }: Prompt, domain?: string): FormOption[] {
  const row = rows.find((candidate) => candidate.domain === domain);
  if (row) return [CANCEL_OPTION, ...row.options.map(toServerOption)];
  const previousOptions = rows.flatMap(({ options }) => options).filter(({ url }) => replaces?.urls.includes(url));
  const groupOptions = previousOptions.length > 1 ? [toSameHoldersOption(previousOptions)] : [];
  return [CANCEL_OPTION, ...groupOptions, ...rows.map(toRowOption)];
}

/** The form's one field takes one value, so a replacement needs an option for all holders of the previous wish. */
function toSameHoldersOption(options: PromptOption[]): FormOption {
  const label = `The same ${options.length} holders as before: ${options.map(({ host }) => host).join(", ")}`;
  return { value: "same-holders", label, urls: options.map(({ url }) => url) };
}

function toRowOption({ domain, options }: PromptRow): FormOption {
  const [first, ...others] = options as [PromptOption, ...PromptOption[]];
  if (others.length === 0) return { value: first.url, label: formatLabel(first) };
  const warnings = [...new Set(options.flatMap((option) => option.warnings))];
  const label = `${formatLabel({ ...first, warnings })} · and ${others.length} more on ${domain}, to choose from next`;
  return { value: domain, label, domain };
}

function toServerOption(option: PromptOption): FormOption {
  return { value: option.url, label: `${formatLabel(option)} · ${option.url}` };
}

/** Truncates a long host at its start, so that its registrable domain and the warning stay visible. */
function formatLabel(option: PromptOption): string {
  const { host, warnings } = option;
  const marker = warnings.includes("look-alike") ? LOOK_ALIKE_MARKER : "";
  const line = formatHolderLine(option);
  if (host.length <= MAX_HOST_LENGTH) return line.replace(host, () => `${host}${marker}`);
  return `…${host.slice(1 - MAX_HOST_LENGTH)}${marker} · ${line}`;
}
