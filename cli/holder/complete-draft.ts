import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { type DescriptorDraft, findDraftProblems } from "./draft.ts";

interface OptionPrompt {
  optionName: "host" | "operator" | "contact" | "url" | "country" | "category" | "language";
  message: string;
  /** The JSON pointer of the value in the descriptor. */
  pointer: string;
  isList?: true;
}

const OPTION_PROMPTS: OptionPrompt[] = [
  { optionName: "host", message: "Which host will publish the descriptor? (www.example.com)", pointer: "/host" },
  { optionName: "operator", message: "Who runs the holder? People see this name.", pointer: "/operator/name" },
  {
    optionName: "contact",
    message: "A role address, such as info@example.com. It is public.",
    pointer: "/operator/contact",
  },
  { optionName: "url", message: "Where is the MCP server?", pointer: "/servers/0/url" },
  {
    optionName: "country",
    message: "Which countries does it serve? (SK, CZ)",
    pointer: "/servers/0/countries",
    isList: true,
  },
  {
    optionName: "category",
    message: "Which categories? (vehicle, property)",
    pointer: "/servers/0/categories",
    isList: true,
  },
  {
    optionName: "language",
    message: "In which languages? (sk, cs, en)",
    pointer: "/servers/0/languages",
    isList: true,
  },
];

/** Prompts for the values that `options` lacks. Without a terminal, throws an error that names the missing options. */
export async function completeDraft(options: DescriptorDraft): Promise<DescriptorDraft & { host: string }> {
  const draft = { ...options, ...(options.host !== undefined && { host: parseHost(options.host) }) };
  const pendingPrompts = OPTION_PROMPTS.filter(({ optionName }) => draft[optionName] === undefined);
  const missingOptions = pendingPrompts.flatMap(({ optionName }) => (optionName === "url" ? [] : `--${optionName}`));
  if (missingOptions.length > 0) {
    if (!process.stdin.isTTY || !process.stdout.isTTY) {
      throw new IstoError("input", `Specify ${missingOptions.join(", ")}, or run this command in a terminal.`);
    }
    for (const prompt of pendingPrompts) Object.assign(draft, await promptForValue(prompt, draft));
  }
  return draft as DescriptorDraft & { host: string };
}

async function promptForValue(
  { optionName, message, pointer, isList }: OptionPrompt,
  draft: DescriptorDraft,
): Promise<Partial<DescriptorDraft>> {
  const { isCancel, text } = await import("@clack/prompts");
  const parseAnswer = (answer: string) => ({
    [optionName]: optionName === "host" ? parseHost(answer) : isList ? answer.split(/[\s,;]+/).filter(Boolean) : answer,
  });
  const answer = await text({
    message,
    ...(optionName === "url" && { initialValue: `https://${draft.host}/mcp` }),
    validate(input = "") {
      try {
        const problem = findDraftProblems({ ...draft, ...parseAnswer(input) }).find((candidate) =>
          candidate.pointer?.startsWith(pointer),
        );
        return problem && `${problem.message} ${problem.fix}`;
      } catch (error) {
        return getErrorMessage(error);
      }
    },
  });
  if (isCancel(answer)) throw new IstoError("refused", "Cancelled. Nothing was written.");
  return parseAnswer(answer);
}
