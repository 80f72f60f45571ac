import { describeQuery } from "../../discovery/registry/query.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { formatAmbiguousNumbers } from "../wish/wish.ts";
import { formatConfirmationLabel, formatHolderLines, formatWishLines, PROMPT_NOTICE } from "./format-prompt.ts";
import type { Answer, Chooser, Confirmation, Prompt, PromptRow } from "./prompt.ts";

/** Resolves to the index of the selected label, or to `undefined` on Ctrl-C, Ctrl-D or Escape. */
type ShowMenu = (question: string, labels: string[]) => Promise<number | undefined>;

const LINE_SEPARATOR = "\n    ";
const CTRL_D = "\u0004";
/** The terminal rows that are reserved for the wish and the notice. */
const HEADER_ROW_COUNT = 12;
const ROWS_PER_ITEM = 3;

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks in the terminal. It renders on standard error, so that standard output contains only the result. */
export const terminalChooser: Chooser = async (prompt, { signal }) => {
  if (!hasTerminal()) throw new IstoError("unavailable", "There is no terminal in which to ask the person.");
  const { intro, isCancel, log, outro, select, updateSettings } = await import("@clack/prompts");
  // By default, Ctrl-D closes the input and the menu never resolves.
  updateSettings({ aliases: { [CTRL_D]: "cancel" } });
  const maxItems = Math.floor((process.stderr.rows - HEADER_ROW_COUNT) / ROWS_PER_ITEM);
  const renderOptions = { output: process.stderr, signal };
  const showMenu: ShowMenu = async (message, labels) => {
    const options = labels.map((label, value) => ({ label, value }));
    const selectedIndex = await select({ ...renderOptions, message, options, maxItems });
    return isCancel(selectedIndex) ? undefined : selectedIndex;
  };

  const { query, wish, replaces } = prompt;
  intro(`Holders for ${describeQuery(query)}`, renderOptions);
  if (wish) log.message(["This will be sent to the holder that you choose:", ...formatWishLines(wish)], renderOptions);
  if (replaces) log.message(["It replaces:", ...formatWishLines(replaces.wish)], renderOptions);
  log.message(PROMPT_NOTICE.split(/(?<=\.) /), renderOptions);
  const answer = await collectAnswer(showMenu, prompt);
  outro(answer ? "Chosen." : "Cancelled.", renderOptions);
  return answer;
};

async function collectAnswer(showMenu: ShowMenu, prompt: Prompt): Promise<Answer | undefined> {
  const { ambiguousNumbers, resendUrls } = prompt;
  const confirm: Confirmation[] = [];

  /** The default item cancels, so Enter alone confirms nothing. */
  async function requestConfirmation(confirmation: Confirmation, question: string): Promise<boolean> {
    const isConfirmed = (await showMenu(question, ["Cancel", formatConfirmationLabel(prompt, confirmation)])) === 1;
    if (isConfirmed) confirm.push(confirmation);
    return isConfirmed;
  }

  if (ambiguousNumbers) {
    const question = `${formatAmbiguousNumbers(ambiguousNumbers)} may be a phone number, which must not be sent.`;
    if (!(await requestConfirmation("not-phone", question))) return undefined;
  }
  const selection = await selectHolders(showMenu, prompt);
  if (!selection) return undefined;
  const { urls, ...preference } = selection;
  const resendHosts = listHosts(
    prompt,
    urls.filter((url) => resendUrls?.includes(url)),
  );
  if (resendHosts) {
    const question = `This wish was sent to ${resendHosts} before, and no reply arrived.`;
    if (!(await requestConfirmation("resend", question))) return undefined;
  }
  return { ...(urls.length > 1 ? { urls } : { url: urls[0] }), ...(confirm.length > 0 && { confirm }), ...preference };
}

async function selectHolders(
  showMenu: ShowMenu,
  prompt: Prompt,
): Promise<{ urls: string[]; remember?: boolean } | undefined> {
  const { query, rows, canRemember, replaces, maxSelectionCount = 1 } = prompt;
  if (replaces && replaces.urls.length > 1) {
    const labels = ["Cancel", `The same: ${listHosts(prompt, replaces.urls)}`, "Select them one by one"];
    const selectedIndex = await showMenu("Which holders?", labels);
    if (selectedIndex !== 2) return selectedIndex === 1 ? { urls: replaces.urls } : undefined;
  }

  const scope = describeQuery({ country: query.country, category: query.category });
  const finishLabels = canRemember ? ["Just this time", `Always, for ${scope} (isto forget undoes it)`] : ["Continue"];
  const urls: string[] = [];
  for (;;) {
    const url = await selectServer(showMenu, omitOptions(rows, urls));
    if (!url) return undefined;
    urls.push(url);
    const canAdd = urls.length < maxSelectionCount && omitOptions(rows, urls).length > 0;
    if (!canAdd && !canRemember) return { urls };
    const labels = [...finishLabels, ...(canAdd ? [`Add another holder (up to ${maxSelectionCount})`] : [])];
    const selectedIndex = await showMenu(`Use ${listHosts(prompt, urls)}`, labels);
    if (selectedIndex === undefined) return undefined;
    if (selectedIndex < finishLabels.length) return { urls, ...(canRemember && { remember: selectedIndex === 1 }) };
  }
}

function omitOptions(rows: PromptRow[], urls: string[]): PromptRow[] {
  return rows
    .map((row) => ({ ...row, options: row.options.filter(({ url }) => !urls.includes(url)) }))
    .filter(({ options }) => options.length > 0);
}

function listHosts({ rows }: Prompt, urls: string[]): string {
  return rows
    .flatMap(({ options }) => options)
    .flatMap(({ url, host }) => (urls.includes(url) ? [host] : []))
    .join(", ");
}

/** The cursor starts on the first item, so that item is never a holder. */
async function selectServer(showMenu: ShowMenu, rows: PromptRow[]): Promise<string | undefined> {
  const rowLabels = ["None: cancel", ...rows.map(formatRowLabel)];
  const rowIndex = await showMenu(`Which holder? (${rows.length} to choose from)`, rowLabels);
  const row = rowIndex ? rows[rowIndex - 1] : undefined;
  if (!row || row.options.length === 1) return row?.options[0]?.url;

  const serverLabels = row.options.map((option) => [...formatHolderLines(option), option.url].join(LINE_SEPARATOR));
  const serverIndex = await showMenu(`Which server of ${row.domain}?`, ["None: go back", ...serverLabels]);
  if (serverIndex === undefined) return undefined;
  return row.options[serverIndex - 1]?.url ?? selectServer(showMenu, rows);
}

function formatRowLabel({ domain, options }: PromptRow): string {
  const [firstOption] = options;
  return firstOption && options.length === 1
    ? formatHolderLines(firstOption).join(LINE_SEPARATOR)
    : `${domain} · ${options.length} servers, shown next`;
}
