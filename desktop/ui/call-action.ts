import { SECOND } from "../../schemas/rules/limits.ts";
import type { Actions } from "../api/actions.ts";

const MAX_POLL_INTERVAL_MS = SECOND;

export type ActionResult<Name extends keyof Actions> = Awaited<ReturnType<Actions[Name]>>;

/** Runs a server action, and rejects with an `ApiError`. The URL is relative, so it includes the page's secret. */
export async function callAction<Name extends keyof Actions>(
  name: Name,
  ...[input]: Parameters<Actions[Name]>
): Promise<ActionResult<Name>> {
  let response = await fetch(`actions/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input ?? {}),
  });
  let body = await response.json();
  for (let delayMs = 50; response.status === 202; delayMs = Math.min(1.5 * delayMs, MAX_POLL_INTERVAL_MS)) {
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    response = await fetch(response.headers.get("location") ?? "");
    body = await response.json();
  }
  if (!response.ok) throw body;
  return body.result;
}
