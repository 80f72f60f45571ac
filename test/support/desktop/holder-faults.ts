import { sendJson } from "../../../sandbox/loopback.ts";

function interceptToolCalls(holder, handleCall) {
  holder.intercept = ({ message }, response, respond) =>
    message?.method === "tools/call" ? handleCall(message, response, respond) : respond();
}

/** Blocks tool calls until the returned function is called. */
export function blockToolCalls(holder) {
  let unblock;
  const unblocked = new Promise((resolve) => (unblock = resolve));
  interceptToolCalls(holder, (_message, _response, respond) => unblocked.then(respond));
  return unblock;
}

export function dropToolCalls(holder) {
  interceptToolCalls(holder, (_message, response) => response.destroy());
}

/** Answers every tool call with `text` in place of structured content. */
export function answerWithText(holder, text, { isError = false } = {}) {
  const result = { isError, content: [{ type: "text", text }] };
  interceptToolCalls(holder, ({ id }, response) => sendJson(response, 200, { jsonrpc: "2.0", id, result }));
}

/** Answers every tool call like an `intent_list_matches` call of an active wish. */
export function answerWithMatches(holder, matches) {
  const result = { content: [], structuredContent: { found: true, status: "active", matches, more: false } };
  interceptToolCalls(holder, ({ id }, response) => sendJson(response, 200, { jsonrpc: "2.0", id, result }));
}

/** Sets the status of every wish at the holder. */
export function setIntentStatus(holder, status) {
  for (const [intentCode, intent] of holder.intents) {
    if (status === "active") holder.recordConsent(intentCode);
    else intent.status = status;
  }
}

export function clearFault(holder) {
  holder.intercept = undefined;
}
