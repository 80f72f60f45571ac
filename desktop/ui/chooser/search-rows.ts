import type { PromptOption, PromptRow } from "../../../resolver/selection/prompt.ts";
import { foldAccents } from "../../../util/fold-accents.ts";

type OptionFilter = (option: PromptOption, row: PromptRow) => boolean;

/** Returns the rows, in their order, with only the options that match a name, a host or a pasted URL. */
export function searchRows(rows: PromptRow[], input: string): PromptRow[] {
  const text = foldAccents(input).trim();
  if (!text) return rows;
  const { host, path } = splitAddress(text);
  const terms = text.split(/\s+/).map((term) => stripWww(term.replace(/^https?:\/\//, "")));
  // From the most to the least specific. The first filter with any result is used.
  const filters: OptionFilter[] = [
    ({ url }) => path !== "" && foldAccents(url).replace(/\/$/, "") === `https://${host}${path}`,
    (option) => text !== host && listHosts(option).includes(host),
    (option) => host.startsWith("www.") && listHosts(option).includes(host),
    (option, row) => {
      const visibleText = foldAccents(`${option.host} ${option.operator} ${row.options.length > 1 ? option.url : ""}`);
      return terms.every((term) => visibleText.includes(term));
    },
    (_option, { domain }) => `.${host}`.endsWith(`.${domain}`),
  ];
  for (const filter of filters) {
    const matchingRows = filterOptions(rows, filter);
    if (matchingRows.length > 0) return matchingRows;
  }
  return [];
}

/** Omits the rows that are left with no option. */
export function filterOptions(rows: PromptRow[], filter: OptionFilter): PromptRow[] {
  return rows
    .map((row) => ({ ...row, options: row.options.filter((option) => filter(option, row)) }))
    .filter(({ options }) => options.length > 0);
}

/** Accepts incomplete input, which `URL` would reject. */
function splitAddress(text: string): { host: string; path: string } {
  const [, host = "", path = ""] = /^(?:https?:\/\/)?([^/?#]*)([^?#]*)/.exec(text) ?? [];
  return { host, path: path.replace(/\/$/, "") };
}

function listHosts({ host, url }: PromptOption): string[] {
  return [host, splitAddress(url).host];
}

function stripWww(host: string): string {
  return host.replace(/^www\./, "");
}
