import { SECOND } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import type { Answer, Prompt } from "../../selection/prompt.ts";
import { listRequiredConfirmations } from "../../selection/required-confirmations.ts";
import type { FormStep } from "./build-form.ts";
import { CANCEL_OPTION, listFormOptions } from "./form-options.ts";

/** A decline that arrives sooner than this comes from an agent app that did not display the form. */
export const MIN_READING_TIME_MS = SECOND;

export type FormOutcome =
  /** An undefined `answer` means that the person cancelled. */
  { type: "answered"; answer: Answer | undefined } | { type: "next-form"; step: FormStep } | { type: "not-shown" };

/** Interprets the agent app's `ElicitResult`, which arrived `elapsedMs` after the form of `step` was sent. */
export function parseFormResponse(prompt: Prompt, step: FormStep, response: unknown, elapsedMs: number): FormOutcome {
  if (!isObject(response)) return { type: "not-shown" };
  const content = response.action === "accept" && isObject(response.content) ? response.content : {};
  // Some agent apps return the label that they displayed.
  const option = listFormOptions(prompt, step.domain).find(({ value, label }) =>
    [value, label].includes(content.holder as string),
  );
  if (response.action === "decline" || response.action === "cancel" || option === CANCEL_OPTION) {
    const wasShown = elapsedMs >= MIN_READING_TIME_MS || step.domain !== undefined;
    return wasShown ? { type: "answered", answer: undefined } : { type: "not-shown" };
  }
  if (!option) return { type: "not-shown" };

  const checkboxes = {
    remember: content.remember === true,
    confirm: listRequiredConfirmations(prompt).filter((name) => content[name] === true),
  };
  return option.domain === undefined
    ? { type: "answered", answer: { ...(option.urls ? { urls: option.urls } : { url: option.value }), ...checkboxes } }
    : { type: "next-form", step: { domain: option.domain, ...checkboxes } };
}
