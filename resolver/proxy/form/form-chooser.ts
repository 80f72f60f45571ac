import { IstoError } from "../../../schemas/rules/errors.ts";
import type { Chooser } from "../../selection/prompt.ts";
import type { SendForm } from "../types.ts";
import { buildForm, type FormStep } from "./build-form.ts";
import { parseFormResponse } from "./parse-form-response.ts";

/** Asks with `elicitation/create` requests, in the revisions before 2026-07-28. */
export function createFormChooser(sendForm: SendForm, revision: string): Chooser {
  return async (prompt, { signal }) => {
    let step: FormStep = {};
    while (true) {
      const sentAt = Date.now();
      const response = await sendForm(buildForm(prompt, step, revision), signal);
      const outcome = parseFormResponse(prompt, step, response, Date.now() - sentAt);
      if (outcome.type === "answered") return outcome.answer;
      if (outcome.type === "not-shown") throw new IstoError("unavailable", "The agent app did not show the form.");
      step = outcome.step;
    }
  };
}
