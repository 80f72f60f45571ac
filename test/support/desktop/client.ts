import { expect } from "vitest";

/** Posts an action as the page does, and resolves to the final response. */
export async function postAction(url, name, input = {}, headers = {}) {
  const options = { method: "POST", headers: { "content-type": "application/json", ...headers } };
  let response = await fetch(`${url}actions/${name}`, { ...options, body: JSON.stringify(input) });
  while (response.status === 202) response = await fetch(new URL(response.headers.get("location"), url));
  return response;
}

export async function runAction(url, name, input = {}) {
  const response = await postAction(url, name, input);
  const body = await response.json();
  if (!response.ok) throw new Error(`${name} failed: ${body.message}`);
  return body.result;
}

export const answerPrompt = (url, id, answer) => postAction(url, "answerPrompt", { id, answer });

/** Reads the first server-sent event. */
export async function getQueuedPrompts(url) {
  let text = "";
  for await (const chunk of (await fetch(`${url}events`)).body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.includes("\n\n")) break;
  }
  return JSON.parse(text.slice("data: ".length, text.indexOf("\n\n"))).prompts;
}

export async function getPendingPrompts(url) {
  return (await getQueuedPrompts(url)).flatMap(({ prompt, status }) => (status.kind === "open" ? prompt : []));
}

export async function waitForPrompts(url, count = 1) {
  await expect.poll(() => getPendingPrompts(url)).toHaveLength(count);
  return getPendingPrompts(url);
}
