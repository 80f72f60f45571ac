import { limits, SECOND } from "../../schemas/rules/limits.ts";
import type { Chooser } from "../selection/prompt.ts";
import { createWaitingResult } from "../tools/results/selection-results.ts";
import type { ToolPrompt, Tools } from "../tools/types.ts";
import { toCallToolResult } from "./call-tool-result.ts";
import { addFallback } from "./choosers.ts";
import { buildForm } from "./form/build-form.ts";
import { createFormChooser } from "./form/form-chooser.ts";
import { type FormState, parseFormState } from "./form/form-state.ts";
import { createOpenForms } from "./form/open-forms.ts";
import { parseFormResponse } from "./form/parse-form-response.ts";
import type { CallHandler, ToolCall, ToolCallResponse } from "./types.ts";

const FORM_KEY = "holder";
/** Some agent apps accept a form and never display it. */
const FORM_FALLBACK_DELAY_MS = 30 * SECOND;

/** The person is asked in `appChooser`, else in the agent app's form, else in `browserChooser`. */
export interface CallHandlerDependencies {
  tools: Tools;
  appChooser?: Chooser;
  browserChooser?: Chooser;
  isFormEnabled?: boolean;
  /** After this time without a response to a form, `browserChooser` asks too. */
  formFallbackDelayMs?: number;
}

/** Maps MCP's `tools/call` and elicitation to the tools, for any transport. */
export function createCallHandler(dependencies: CallHandlerDependencies): CallHandler {
  const { tools, appChooser, browserChooser, isFormEnabled = true } = dependencies;
  const { formFallbackDelayMs = FORM_FALLBACK_DELAY_MS } = dependencies;
  /** For each form that was returned as a result, by request id: cancels its `browserChooser` fallback. */
  const fallbackControllers = new Map<string, AbortController>();
  const openForms = createOpenForms();

  async function handleCall(call: ToolCall): Promise<ToolCallResponse> {
    await openForms.releaseOrphanedForm(call);
    const canUseForm = isFormEnabled && call.supportsForms;
    if (!canUseForm || call.sendForm) {
      const formChooser =
        canUseForm && call.sendForm
          ? openForms.track(call, createFormChooser(call.sendForm, call.revision))
          : undefined;
      return callWithChooser(
        call,
        addFallback(appChooser, addFallback(formChooser, browserChooser, formFallbackDelayMs)),
      );
    }
    const state = parseFormState(call.requestState);
    if (state) return handleFormResponse({ ...call, args: { ...call.args, requestId: state.requestId } }, state);
    const { prompt, result } = await callTool(call, appChooser);
    return prompt ? returnForm(call, prompt, { step: {} }) : toCallToolResult(result);
  }

  function callTool({ name, args, scope, signal }: ToolCall, chooser?: Chooser) {
    return tools.callTool(name, args, { ...scope, signal, chooser });
  }

  async function callWithChooser(call: ToolCall, chooser: Chooser | undefined): Promise<ToolCallResponse> {
    const { prompt, result } = await callTool(call, chooser);
    if (prompt && openForms.isBeingReleased(prompt.id)) return toCallToolResult(createWaitingResult(prompt.id));
    return toCallToolResult(prompt ? (await tools.abandonPrompt(prompt, call.scope)).result : result);
  }

  async function handleFormResponse(call: ToolCall, state: FormState): Promise<ToolCallResponse> {
    fallbackControllers.get(state.requestId)?.abort();
    const { prompt, result } = await callTool(call);
    if (!prompt) return toCallToolResult(result);
    // The response belongs to a prompt that has ended, and must not answer the one that replaced it.
    if (prompt.id !== state.requestId) return returnForm(call, prompt, { step: {} });
    const response = call.inputResponses?.[FORM_KEY];
    if (response === undefined && !state.isRepeated) return returnForm(call, prompt, { ...state, isRepeated: true });

    const outcome = parseFormResponse(prompt, state.step, response, Date.now() - state.sentAt);
    if (outcome.type === "not-shown") return callWithChooser(call, browserChooser);
    if (outcome.type === "next-form") return returnForm(call, prompt, { step: outcome.step });
    const reply = await tools.answerPrompt(prompt, outcome.answer, { ...call.scope, signal: call.signal });
    return toCallToolResult(reply.result);
  }

  function returnForm(
    call: ToolCall,
    prompt: ToolPrompt,
    { step, isRepeated }: Pick<FormState, "step" | "isRepeated">,
  ) {
    if (browserChooser && step.domain === undefined) scheduleFallback(browserChooser, prompt, call.scope);
    const state: FormState = { requestId: prompt.id, step, sentAt: Date.now(), isRepeated };
    const params = { mode: "form" as const, ...buildForm(prompt, step, call.revision) };
    return {
      resultType: "input_required",
      inputRequests: { [FORM_KEY]: { method: "elicitation/create", params } },
      requestState: JSON.stringify(state),
    } satisfies ToolCallResponse;
  }

  function scheduleFallback(chooser: Chooser, prompt: ToolPrompt, scope: ToolCall["scope"]): void {
    fallbackControllers.get(prompt.id)?.abort();
    const controller = new AbortController();
    const { signal } = controller;
    const askPerson = async () => tools.answerPrompt(prompt, await chooser(prompt, { signal }), scope);
    const abortFallback = (): void => controller.abort();
    // No call is open to receive the result: the window displays the stored outcome.
    const timers = [
      setTimeout(() => askPerson().then(abortFallback, abortFallback), formFallbackDelayMs),
      setTimeout(abortFallback, limits.promptTtlMs),
    ];
    fallbackControllers.set(prompt.id, controller);
    signal.addEventListener("abort", () => {
      fallbackControllers.delete(prompt.id);
      for (const timer of timers) clearTimeout(timer);
    });
  }

  return {
    definitions: tools.definitions,
    handleCall,
    close() {
      for (const controller of fallbackControllers.values()) controller.abort();
      return tools.close();
    },
  };
}
