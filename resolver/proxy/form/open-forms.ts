import { setImmediate as waitForImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { isSameWish } from "../../intents/deduplication.ts";
import type { Chooser, Prompt } from "../../selection/prompt.ts";
import { parseWishRequest } from "../../tools/wish-request.ts";
import type { ToolCall } from "../types.ts";

interface OpenForm {
  prompt: Prompt;
  /** The call that sent the form. */
  call: ToolCall;
  controller: AbortController;
}

/** Over HTTP a client can disappear without notice. Its form must not block the next call for the same request. */
export interface OpenForms {
  /** Wraps the form chooser of `call`. */
  track(call: ToolCall, chooser: Chooser): Chooser;
  /** Closes the form of the request that `call` continues, if its client is gone. The prompt stays open. */
  releaseOrphanedForm(call: ToolCall): Promise<void>;
  /** True for the calls that were waiting for a released form. They must not cancel its prompt. */
  isBeingReleased(promptId: string): boolean;
}

export function createOpenForms(): OpenForms {
  const formsByPerson = new Map<string | undefined, Set<OpenForm>>();
  const releasingPromptIds = new Set<string>();

  return {
    track: (call, chooser) => async (prompt, options) => {
      const { person } = call.scope;
      const form = { prompt, call, controller: new AbortController() };
      const forms = formsByPerson.get(person) ?? new Set();
      formsByPerson.set(person, forms.add(form));
      try {
        return await chooser(prompt, { signal: AbortSignal.any([options.signal, form.controller.signal]) });
      } finally {
        if (forms.delete(form) && forms.size === 0) formsByPerson.delete(person);
      }
    },

    async releaseOrphanedForm(call) {
      for (const form of [...(formsByPerson.get(call.scope.person) ?? [])]) {
        if (!isOrphaned(form, call) || !(await continuesPrompt(call, form.prompt))) continue;
        releasingPromptIds.add(form.prompt.id);
        form.controller.abort(new IstoError("unavailable", "The form's client has disconnected."));
        // The chooser's rejection reaches the waiting calls through microtasks only.
        await waitForImmediate();
        releasingPromptIds.delete(form.prompt.id);
      }
    },

    isBeingReleased: (promptId) => releasingPromptIds.has(promptId),
  };
}

/** Between two calls a client has no connection, so only a call from another session shows that it was replaced. */
function isOrphaned({ call: { connection } }: OpenForm, call: ToolCall): boolean {
  if (!connection) return false;
  const isOtherSession = connection.sessionKey !== call.connection?.sessionKey;
  return connection.isInterrupted() || (isOtherSession && !connection.hasOpenCall());
}

async function continuesPrompt({ name, args }: ToolCall, { id, purpose, query, wish }: Prompt): Promise<boolean> {
  if (args.requestId === id) return true;
  if (!wish || purpose === "choose") return false;
  if (name !== (purpose === "search" ? "intent_search_offers" : "intent_publish_intent")) return false;
  const request = await parseWishRequest(purpose, args).catch(() => undefined);
  return request !== undefined && isDeepStrictEqual(request.query, query) && isSameWish(request.wish, wish);
}
