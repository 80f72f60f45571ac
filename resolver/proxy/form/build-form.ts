import { describeQuery } from "../../../discovery/registry/query.ts";
import { formatConfirmationLabel, formatWishLines, PROMPT_NOTICE } from "../../selection/format-prompt.ts";
import type { Answer, Confirmation, Prompt } from "../../selection/prompt.ts";
import { listRequiredConfirmations } from "../../selection/required-confirmations.ts";
import { TITLED_ENUM_REVISION } from "../mcp/protocol.ts";
import type { Form } from "../types.ts";
import { type FormOption, listFormOptions } from "./form-options.ts";

/** Empty for the first form. The second form lists the servers of `domain`, and keeps the first form's checkboxes. */
export interface FormStep extends Pick<Answer, "remember" | "confirm"> {
  domain?: string;
}

/** The line length that is not truncated in an 80-column terminal. */
const MAX_MESSAGE_LINE_LENGTH = 70;
const SHORT_NOTICE = "The order is random, and a listing is not a certification.";

const CONFIRMATION_TITLES: Record<Confirmation, string> = {
  "not-phone": "The wish contains no phone number",
  resend: "Send again, though it may have arrived",
};

/** The prompt as an MCP elicitation form. */
export function buildForm(prompt: Prompt, step: FormStep, revision: string): Form {
  const { country, category } = prompt.query;
  const { message, description } = formatTexts(prompt);
  const confirmationFields = listRequiredConfirmations(prompt).map((name) => [
    name,
    buildCheckbox(CONFIRMATION_TITLES[name], formatConfirmationLabel(prompt, name), step.confirm?.includes(name)),
  ]);
  const remember = buildCheckbox(
    `Always use it for ${describeQuery({ country, category })}`,
    "Leave this off to choose for this time only.",
    step.remember,
  );
  return {
    message,
    requestedSchema: {
      type: "object",
      properties: {
        holder: buildHolderField(listFormOptions(prompt, step.domain), description, revision),
        ...Object.fromEntries(confirmationFields),
        ...(prompt.canRemember && { remember }),
      },
      required: ["holder"],
    },
  };
}

/** Claude Code shows at most three lines of the message and truncates each, but it wraps a field's description. */
function formatTexts({ purpose, query, wish, replaces }: Prompt): { message: string; description: string } {
  const [statement, ...details] = wish ? formatWishLines(wish).map(toCodeSpan) : [];
  const wishLines = [statement ?? "", details.join(" ")].filter(Boolean);
  const question =
    purpose === "search"
      ? "Which holder should be searched"
      : `Which holder should get this wish${replaces ? " in place of the previous one" : ""}`;
  const mayBeTruncated = wishLines.some((line) => line.length > MAX_MESSAGE_LINE_LENGTH);
  return {
    message: [...wishLines, `${question} (${describeQuery(query)})? ${PROMPT_NOTICE}`].join("\n"),
    description: mayBeTruncated ? `${wishLines.join(" ")} ${SHORT_NOTICE}` : SHORT_NOTICE,
  };
}

/** VS Code renders the message as Markdown. Unlike backslash escapes, a code span is also readable as plain text. */
function toCodeSpan(text: string): string {
  const longestRun = Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length));
  const delimiter = "`".repeat(longestRun + 1);
  return longestRun > 0 ? `${delimiter} ${text} ${delimiter}` : `${delimiter}${text}${delimiter}`;
}

function buildHolderField(options: FormOption[], description: string, revision: string) {
  const field = { type: "string" as const, title: "Holder", description };
  return revision >= TITLED_ENUM_REVISION
    ? { ...field, oneOf: options.map(({ value, label }) => ({ const: value, title: label })) }
    : { ...field, enum: options.map(({ value }) => value), enumNames: options.map(({ label }) => label) };
}

function buildCheckbox(title: string, description: string, isChecked = false) {
  return { type: "boolean" as const, title, description, default: isChecked };
}
