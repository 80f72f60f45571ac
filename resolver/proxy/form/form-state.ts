import { isObject } from "../../../schemas/rules/shape.ts";
import { tryParseJson } from "../../../util/try-parse-json.ts";
import type { FormStep } from "./build-form.ts";

/**
 * The `requestState` of a form in revision 2026-07-28, so that any process can read the response. It is not signed:
 * the client could as well alter the response itself, and the stored prompt decides whose request it is.
 */
export interface FormState {
  requestId: string;
  step: FormStep;
  sentAt: number;
  /** The form has already been sent a second time, because a call carried no response. */
  isRepeated?: boolean;
}

/** Returns undefined for anything but a serialized `FormState`. */
export function parseFormState(requestState: unknown): FormState | undefined {
  const state = typeof requestState === "string" ? tryParseJson(requestState) : undefined;
  if (!isObject(state) || typeof state.requestId !== "string" || !isObject(state.step)) return undefined;
  const { domain, remember, confirm } = state.step;
  return {
    requestId: state.requestId,
    step: {
      domain: typeof domain === "string" ? domain : undefined,
      remember: remember === true,
      confirm: Array.isArray(confirm) ? confirm : [],
    },
    sentAt: Number(state.sentAt),
    isRepeated: state.isRepeated === true,
  };
}
