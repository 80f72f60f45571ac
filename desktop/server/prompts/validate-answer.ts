import { listSelectedUrls } from "../../../resolver/selection/answer.ts";
import type { Answer, Prompt } from "../../../resolver/selection/prompt.ts";
import { hasRequiredConfirmations } from "../../../resolver/selection/required-confirmations.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { quoteText } from "../../../schemas/rules/text.ts";

/** Returns the hosts of the selected options. */
export function validateAnswer(prompt: Prompt, answer: Answer): string[] {
  const { rows, maxSelectionCount = 1 } = prompt;
  const urls = listSelectedUrls(answer);
  if (urls.length === 0 || urls.length > maxSelectionCount) {
    throw new IstoError("input", `answer selects ${urls.length} options; expected 1 to ${maxSelectionCount}.`);
  }
  const options = rows.flatMap((row) => row.options);
  const hosts = urls.map((url) => {
    const option = options.find((candidate) => candidate.url === url);
    if (!option) throw new IstoError("input", `The URL ${quoteText(url)} is not an option of the prompt.`);
    return option.host;
  });
  if (hasRequiredConfirmations(prompt, { urls, confirm: answer.confirm })) return [...new Set(hosts)];
  throw new IstoError("input", "answer.confirm lacks a confirmation that the prompt requires.");
}
