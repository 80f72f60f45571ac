import { getSocketHost } from "../../net/http/url-policy.ts";
import { formatHolderText, parseConsentUrl, type ReplyFields } from "../../resolver/intents/holder-reply.ts";
import { parseIntentStatus } from "../../resolver/intents/intent-status.ts";
import { isLoopbackUrl } from "../../schemas/rules/hosts.ts";
import { createProblem, type Problem, type ProblemCode } from "../../schemas/rules/problems.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";

// What each reply of an exercise must contain. `call` describes the call for the message.

const STATUSES_BEFORE_CONSENT: unknown[] = ["awaiting_consent", "awaiting_email_confirmation"];
const CLOSED_STATUSES: unknown[] = ["withdrawn", "expired"];

export function findPublishProblems(
  call: string,
  reply: ReplyFields,
  serverUrl: string,
  host: string | undefined,
): Problem[] {
  const problems: Problem[] = [];
  if (!isConsentUrlInScope(reply.consentUrl, new URL(serverUrl), host)) {
    const expected = `a consentUrl within the scope of ${host ?? new URL(serverUrl).hostname}`;
    problems.push(createReplyProblem("exercise-consent-url", call, expected, { consentUrl: reply.consentUrl }));
  }
  if (reply.status === "active") {
    problems.push(createReplyProblem("exercise-active-before-consent", call, 'status "awaiting_consent"', reply));
  }
  return problems;
}

export function findBeforeConsentProblems(call: string, reply: ReplyFields, isMatchList: boolean): Problem[] {
  if (reply.status === "active" || hasMatches(reply)) {
    return [
      createReplyProblem("exercise-active-before-consent", call, 'status "awaiting_consent" and no matches', reply),
    ];
  }
  const isEmptyList = isMatchList && reply.status === undefined && Array.isArray(reply.matches);
  const hasValidMatches = reply.matches === undefined || Array.isArray(reply.matches);
  if (reply.found !== false && hasValidMatches && (isEmptyList || STATUSES_BEFORE_CONSENT.includes(reply.status)))
    return [];
  const expected = `found: true and status "awaiting_consent"${isMatchList ? ", with matches as an empty array" : ""}`;
  return [createReplyProblem("exercise-reply", call, expected, reply)];
}

export function findWithdrawalProblems(call: string, reply: ReplyFields): Problem[] {
  const isConfirmed = reply.status === undefined ? reply.found === true : CLOSED_STATUSES.includes(reply.status);
  if (isConfirmed && reply.found !== false) return [];
  return [createReplyProblem("exercise-not-withdrawn", call, 'found: true and status "withdrawn"', reply)];
}

/** A holder may delete a withdrawn wish, so `found: false` is valid too. */
export function findAfterWithdrawalProblems(call: string, reply: ReplyFields, isMatchList: boolean): Problem[] {
  const isEmptyList = isMatchList && reply.status === undefined && Array.isArray(reply.matches);
  const isClosed = reply.found === false || isEmptyList || CLOSED_STATUSES.includes(reply.status);
  if (isClosed && !hasMatches(reply)) return [];
  const code = parseIntentStatus(reply.status) || hasMatches(reply) ? "exercise-not-withdrawn" : "exercise-reply";
  return [createReplyProblem(code, call, 'status "withdrawn" and no matches', reply)];
}

export function findUnknownCodeProblems(call: string, reply: ReplyFields): Problem[] {
  return reply.found === false ? [] : [createReplyProblem("exercise-reply", call, "found: false", reply)];
}

export function createReplyProblem(code: ProblemCode, call: string, expected: string, reply: ReplyFields): Problem {
  // formatHolderText removes consent links, so a link is formatted as a value of its own.
  const received =
    code === "exercise-consent-url" ? formatHolderText(reply.consentUrl ?? "none") : formatHolderText(reply);
  return createProblem(code, { message: `${call}: expected ${expected}; received ${sanitizeText(received)}.` });
}

function hasMatches({ matches }: ReplyFields): boolean {
  return Array.isArray(matches) && matches.length > 0;
}

/** Applies the sender's rule. A server in development may also link to its own origin, or from loopback to loopback. */
function isConsentUrlInScope(value: unknown, serverUrl: URL, host: string | undefined): boolean {
  if (parseConsentUrl(host ?? getSocketHost(serverUrl), value)) return true;
  const url = typeof value === "string" ? URL.parse(value) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return false;
  return url.origin === serverUrl.origin || (isLoopbackUrl(serverUrl) && isLoopbackUrl(url));
}
