import { isDeepStrictEqual } from "node:util";
import type { Holder } from "../../discovery/registry/result.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { createAmbiguousNumberRefusal } from "../wish/wish.ts";
import { listSelectedUrls } from "./answer.ts";
import { applyAnswer, listConfirmations } from "./apply-answer.ts";
import { buildMatchCriteria } from "./build-match-criteria.ts";
import type { SelectionDependencies } from "./dependencies.ts";
import { toHolderIdentity } from "./preference.ts";
import type { Answer, FinalPromptState, Prompt, PromptOutcome, PromptState } from "./prompt.ts";
import type { FinishOptions, NotChosenResolution, Resolution } from "./types.ts";

const FINAL_STATE_MESSAGES: Record<FinalPromptState["state"], string> = {
  answered: "The prompt has already been answered, and can be used only once.",
  "cancelled-by-person": "No holder was chosen, so nothing was sent.",
  "cancelled-by-agent": "The agent cancelled the prompt, so nothing was sent.",
  expired: "The prompt expired before it was answered, so nothing was sent.",
};

/** `reference` and `answer` may come from a browser, so only the stored prompt is trusted. */
export async function finishSelection(
  dependencies: SelectionDependencies,
  reference: unknown,
  answer: Answer | undefined,
  options: FinishOptions,
): Promise<Resolution> {
  const { prompts, findHolders } = dependencies;
  const { person, signal } = options;
  if (!isObject(reference) || typeof reference.id !== "string") {
    throw new IstoError("input", "prompt must be the object returned by begin(), or an object with its id.");
  }
  const { id } = reference;
  const state = await prompts.getState(id, person);
  if (state?.state !== "open") return toNotChosenResolution(state);
  const { prompt } = state;
  if (!answer) {
    await prompts.finalize(prompt, person, { state: "cancelled-by-person" });
    return toNotChosenResolution(await prompts.getState(id, person));
  }

  const validationError = getValidationError(prompt, reference, answer);
  if (validationError) return { outcome: "refused", message: validationError, promptState: "open" };
  const result = await findHolders(buildMatchCriteria(prompt.query, prompt.purpose), signal);
  if (result.outcome === "unavailable") return result;
  const urls = listSelectedUrls(answer);
  const findListed = (url: string) => result.holders.find((listed) => listed.url === url && wasOffered(prompt, listed));
  // A holder that is no longer listed fails its own verification later, so it does not block the others.
  const holders = urls.flatMap((url) => findListed(url) ?? findOption(prompt, url) ?? []);
  const [holder] = holders;
  if (!holder || holders.length < urls.length || !urls.some(findListed)) {
    const message =
      "The answer does not name a holder that the prompt showed and is still listed, so nothing was sent.";
    return { outcome: "refused", message, promptState: "open" };
  }

  const outcome: PromptOutcome = {
    state: "answered",
    holder: toHolderIdentity(holder),
    ...(holders.length > 1 && { holders: holders.map(toHolderIdentity) }),
  };
  if (!(await prompts.finalize(prompt, person, outcome)))
    return toNotChosenResolution(await prompts.getState(id, person));
  const saveFailure = (failure: string) =>
    prompts.updateOutcome(prompt, person, { ...outcome, failure }).catch(() => {});
  try {
    const resolution = await applyAnswer(dependencies, prompt, holders, answer, options);
    if (resolution.outcome !== "chosen") await saveFailure(resolution.message);
    return resolution;
  } catch (error) {
    await saveFailure(getErrorMessage(error));
    throw error;
  }
}

/** The result for a prompt that is not open. */
export function toNotChosenResolution(state: PromptState | undefined): NotChosenResolution {
  if (!state || state.state === "open") {
    return { outcome: "refused", message: "The prompt is unknown or belongs to another person, so nothing was sent." };
  }
  const outcome = state.state === "answered" ? "refused" : "cancelled";
  return { outcome, message: FINAL_STATE_MESSAGES[state.state], promptState: state.state };
}

function getValidationError(prompt: Prompt, reference: Record<string, unknown>, answer: Answer): string | undefined {
  // A host may go on to send its own copy of the wish, so that copy must be the one that the person saw.
  const editedField = (["wish", "query", "purpose"] as const).find(
    (field) => reference[field] !== undefined && !isDeepStrictEqual(reference[field], prompt[field]),
  );
  if (editedField) return `The prompt's ${editedField} differs from the stored one, so nothing was sent.`;
  const { maxSelectionCount = 1 } = prompt;
  const selectionCount = listSelectedUrls(answer).length;
  if (selectionCount > maxSelectionCount) {
    return `The answer selects ${selectionCount} holders and the prompt allows ${maxSelectionCount}, so nothing was sent.`;
  }
  if (prompt.ambiguousNumbers && !listConfirmations(prompt, answer).includes("not-phone")) {
    return createAmbiguousNumberRefusal(prompt.ambiguousNumbers).message;
  }
  return undefined;
}

function findOption({ rows }: Prompt, url: string): Holder | undefined {
  return rows.flatMap(({ options }) => options).find((option) => option.url === url);
}

function wasOffered(prompt: Prompt, { url, host, operator }: Holder): boolean {
  const option = findOption(prompt, url);
  return option?.host === host && option.operator === operator;
}
