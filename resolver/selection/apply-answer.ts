import type { Holder } from "../../discovery/registry/result.ts";
import { listSelectedUrls } from "./answer.ts";
import type { SelectionDependencies } from "./dependencies.ts";
import type { Answer, Confirmation, Prompt } from "./prompt.ts";
import { listRequiredConfirmations } from "./required-confirmations.ts";
import type { FinishOptions, Resolution } from "./types.ts";
import { verifySelection } from "./verify-selection.ts";

/** Verifies the selected holders, and saves the confirmations and the preference in a valid answer. */
export async function applyAnswer(
  { verifier, confirmations, getPreferences, clock }: SelectionDependencies,
  prompt: Prompt,
  selectedHolders: Holder[],
  answer: Answer,
  options: FinishOptions,
): Promise<Resolution> {
  const { id: promptId, query, purpose, wish } = prompt;
  const replaces = prompt.replaces?.intentCode ?? prompt.deferredWishId;
  const { person } = options;
  const resolution = await verifySelection(verifier, selectedHolders, "asked", query, options);
  if (resolution.outcome === "refused") return { ...resolution, promptState: "answered" };
  if (resolution.outcome !== "chosen") return resolution;

  const preferences = getPreferences(person);
  const confirm = listConfirmations(prompt, answer);
  for (const holder of resolution.holders) {
    if (wish) await confirmations.save({ person, query, wish, holder, confirm });
    await preferences?.setSuspension(query, holder, undefined);
  }
  if (answer.remember === true) await preferences?.save(query, resolution.holders, clock());
  if (!wish) return resolution;
  return {
    ...resolution,
    request: { promptId, query, purpose, wish, ...(replaces && { replaces }) },
  };
}

/** Returns the confirmations in `answer` that `prompt` asked for. */
export function listConfirmations(prompt: Prompt, answer: Answer): Confirmation[] {
  return listRequiredConfirmations(prompt, listSelectedUrls(answer)).filter(
    (confirmation) => Array.isArray(answer.confirm) && answer.confirm.includes(confirmation),
  );
}
