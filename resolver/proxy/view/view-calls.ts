import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import { tryParseJson } from "../../../util/try-parse-json.ts";
import { Refusal } from "../../intents/refusal.ts";
import { createOperationTable } from "../../tools/operation-table.ts";
import { toCallToolResult } from "../call-tool-result.ts";
import type { ToolCall, ToolCallResponse } from "../types.ts";
import type { ViewActions } from "./chat-view.ts";
import { COMMAND_TOOL_NAME, VIEW_META_KEY, type ViewOutcome, type ViewResponse } from "./protocol.ts";
import type { TokenService } from "./token-service.ts";

/** How long an outcome is kept for the call that follows `waiting`. */
const OUTCOME_RETENTION_MS = MINUTE;
const MODEL_NOTICE = "Only the person can use this tool, through the Isto view. Do not call it.";

export interface ViewCallDependencies {
  loadActions(): Promise<ViewActions>;
  tokens: TokenService;
  responseTimeoutMs: number;
}

export interface ViewCalls {
  handleCall(call: ToolCall): Promise<ToolCallResponse>;
  /** Resolves when the running actions have ended. */
  close(): Promise<void>;
}

/** The view's two tools. Not every host hides them from the model, so all of their output is in `_meta`. */
export function createViewCalls({ loadActions, tokens, responseTimeoutMs }: ViewCallDependencies): ViewCalls {
  const operations = createOperationTable<undefined, ViewOutcome>(OUTCOME_RETENTION_MS);

  async function runAction({ name, args, scope }: ToolCall): Promise<ViewOutcome> {
    const request = readText(args.request);
    const isCommand = name === COMMAND_TOOL_NAME;
    const signedRequest = { request, tokenId: readText(args.tokenId), signature: readText(args.signature) };
    if (isCommand && !(await tokens.redeemToken(signedRequest, scope.person))) return { outcome: "invalid-token" };

    const actions = (await loadActions())[isCommand ? "commands" : "queries"];
    const parsed = tryParseJson(request);
    const { action: actionName, input } = isObject(parsed) ? parsed : {};
    const action = Object.hasOwn(actions, readText(actionName)) ? actions[readText(actionName)] : undefined;
    if (!action || !isObject(input)) {
      throw new IstoError("input", `request must be JSON with an action of ${name} and an input object.`);
    }

    // The call's signal is not passed on: closing the view must not cancel the person's answer.
    const key = JSON.stringify([scope.person, request]);
    const runOperation = () => action(input, scope).then((value) => ({ outcome: "done" as const, value }), toFailure);
    const operation = operations.get(key) ?? operations.start(key, undefined, runOperation);
    const outcome = await operation.wait({ timeoutSignal: AbortSignal.timeout(responseTimeoutMs) }).catch(() => {});
    if (outcome) operations.delete(key);
    return outcome ?? { outcome: "waiting" };
  }

  return {
    async handleCall(call) {
      const viewOutcome = await runAction(call).catch(toFailure);
      const response: ViewResponse = { ...viewOutcome, token: await tokens.issueToken(call.scope.person) };
      const isRefused = response.outcome === "invalid-token" || response.outcome === "failed";
      const result = toCallToolResult({ outcome: isRefused ? "refused" : response.outcome, next: MODEL_NOTICE });
      return { ...result, _meta: { [VIEW_META_KEY]: response } };
    },
    close: operations.close,
  };
}

function readText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function toFailure(error: unknown): ViewOutcome {
  const details = error instanceof Refusal && { code: error.code, holderSays: error.holderSays };
  return { outcome: "failed", error: { message: getErrorMessage(error), ...details } };
}
