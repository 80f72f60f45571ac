import type { HttpResponse } from "../../net/http/http-response.ts";
import { type SubmitReply, validate } from "../../schemas/json/generated/submit-reply.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import { limits, MINUTE } from "../../schemas/rules/limits.ts";
import { SUBMIT_PATH } from "../../schemas/rules/protocol.ts";
import { getProperty } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { formatProblems, formatServerStatus } from "./format-problems.ts";
import { parseSingleSource, requestFromRegistry } from "./registry-request.ts";

/** §4.2 */
export async function runSubmitCommand(argument: string, { registry = [] }: { registry?: string[] }): Promise<void> {
  const host = parseHost(argument);
  const url = new URL(`.${SUBMIT_PATH}`, parseSingleSource(registry).url);
  const response = await requestFromRegistry(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ host }),
    // The registry checks the host before it responds.
    timeoutMs: limits.hostCheckTimeoutMs + MINUTE,
  });

  const text = decodeText(response.body);
  const reply = tryParseJson(text);
  const lines = validate(reply)
    ? formatReply(reply)
    : [`${url} answered with status ${response.status} and this body:`, sanitizeText(text, limits.holderTextLength)];
  console.log(lines.join("\n"));
  const listed = getProperty(reply, "listed");
  if (response.status >= 300 || listed !== true) throw createNotListedError(host, url.host, response, listed === false);
  console.log(`${host} is listed at ${url.host}.`);
}

function formatReply(reply: SubmitReply): string[] {
  if (!reply.listed) return formatProblems("Problem", reply.problems);
  return reply.entry.servers.map(({ declared, observed }) => formatServerStatus({ ...observed, url: declared.url }));
}

function createNotListedError(
  host: string,
  registryHost: string,
  { status, headers }: HttpResponse,
  isRejected: boolean,
): IstoError {
  if (status === 429 || (status === 503 && isRejected)) {
    const minuteCount = Math.ceil(Number(headers["retry-after"]) / 60);
    const retryTimeText = minuteCount > 0 ? `in ${minuteCount} minute${minuteCount > 1 ? "s" : ""}` : "later";
    return new IstoError(
      "unavailable",
      `${registryHost} did not accept the submission: submit ${host} again ${retryTimeText}.`,
    );
  }
  if (status < 500 && (isRejected || [400, 403, 422].includes(status))) {
    return new IstoError(status === 400 ? "input" : "refused", `${registryHost} did not list ${host}.`);
  }
  return new IstoError("unavailable", `${registryHost} did not report whether ${host} is listed.`);
}
