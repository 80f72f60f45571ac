import type { Query } from "../../discovery/registry/query.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createAmbiguousNumberRefusal } from "../wish/wish.ts";
import { beginSelection } from "./begin-selection.ts";
import type { SelectionDependencies } from "./dependencies.ts";
import { finishSelection, toNotChosenResolution } from "./finish-selection.ts";
import type { Prompt, PromptState } from "./prompt.ts";
import { runChooser } from "./run-chooser.ts";
import type { CallOptions, ChooseOptions, Discovery, NotChosenResolution, Resolution } from "./types.ts";

type SelectionService = Pick<Discovery, "resolve" | "choose" | "begin" | "finish" | "getPromptState" | "cancelPrompt">;

/** §7.2: only the person selects a holder, by answering a prompt or through a saved preference. */
export function createSelectionService(dependencies: SelectionDependencies): SelectionService {
  const { prompts } = dependencies;

  async function cancelPrompt(id: string, { person }: CallOptions = {}): Promise<PromptState | undefined> {
    const state = await prompts.getState(id, person);
    if (state?.state !== "open") return state;
    await prompts.finalize(state.prompt, person, { state: "cancelled-by-agent" });
    return prompts.getState(id, person);
  }

  async function askAndFinish(prompt: Prompt, options: ChooseOptions): Promise<Resolution> {
    const { chooser, person, signal } = options;
    if (typeof chooser !== "function") return refuseWithoutChooser(prompt);
    const answer = await runChooser(chooser, prompt, limits.promptTtlMs, signal);
    if (answer !== "timeout") return finishSelection(dependencies, { id: prompt.id }, answer.value, options);
    await prompts.finalize(prompt, person, { state: "expired" });
    return toNotChosenResolution(await prompts.getState(prompt.id, person));
  }

  async function runSelection(query: Query, options: ChooseOptions): Promise<Resolution> {
    const step = await beginSelection(dependencies, query, options);
    if (step.outcome !== "ask") return step;
    // The caller cannot answer this prompt later, so it must not stay open.
    const closePrompt = () => cancelPrompt(step.prompt.id, options).catch(() => undefined);
    try {
      const resolution = await askAndFinish(step.prompt, options);
      if (resolution.outcome === "chosen") return resolution;
      const promptState = (await closePrompt())?.state;
      return resolution.outcome === "refused" ? { ...resolution, promptState } : resolution;
    } catch (error) {
      await closePrompt();
      throw error;
    }
  }

  return {
    resolve: (query, options) => runSelection(query, { ...options }),
    choose: (query, options) => runSelection(query, { ...options, verify: false }),
    begin: (query, options = {}) => beginSelection(dependencies, query, options),
    finish: (prompt, answer, options = {}) => finishSelection(dependencies, prompt, answer, options),
    getPromptState: (id, { person } = {}) => prompts.getState(id, person),
    cancelPrompt,
  };
}

function refuseWithoutChooser({ ambiguousNumbers, resendUrls }: Prompt): NotChosenResolution {
  if (ambiguousNumbers) throw createAmbiguousNumberRefusal(ambiguousNumbers);
  if (!resendUrls) throw new IstoError("input", "The person must choose: pass a chooser that asks them.");
  const message =
    "A holder may already have this wish, so nothing was sent. Pass a chooser to let the person confirm a resend.";
  return { outcome: "refused", message };
}
