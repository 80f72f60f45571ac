import type { HttpClient } from "../../net/http/http-client.ts";
import {
  getMediaType,
  getRedirectTarget,
  type HttpResponse,
  isJson,
  isRedirect,
} from "../../net/http/http-response.ts";
import { NetworkError } from "../../net/http/network-error.ts";
import { getHostname } from "../../schemas/rules/hosts.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { getDescriptorUrl } from "../../schemas/rules/protocol.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import { createInvalidResult, type DescriptorResult, parseDescriptor } from "./parse-descriptor.ts";
import { extractPartialDescriptor } from "./partial-descriptor.ts";

/** §2.1: fetches and parses a host's descriptor. Rejects only if `signal` aborts. */
export async function fetchDescriptor(
  httpClient: HttpClient,
  host: string,
  { signal }: { signal?: AbortSignal | undefined } = {},
): Promise<DescriptorResult> {
  try {
    const response = await httpClient.request(getDescriptorUrl(host), {
      // An intermediate cache must not hide a withdrawal.
      headers: { accept: "application/json", "cache-control": "no-cache" },
      maxBytes: limits.descriptorBytes,
      signal,
      shouldStopReading: ({ status }) => status !== 200,
    });
    return parseResponse(response, host);
  } catch (error) {
    return createInvalidResult([toHolderProblem(error)]);
  }
}

/** Returns the problem of a failed request. A cancellation is not the holder's failure, so it is rethrown. */
export function toHolderProblem(error: unknown): Problem {
  if (!(error instanceof NetworkError)) throw error;
  if (error.problem.code === "cancelled") throw error.cause ?? error;
  return error.problem;
}

function parseResponse(response: HttpResponse, host: string): DescriptorResult {
  if (response.status === 410) return { kind: "withdrawn" }; // §6.3
  if (response.status !== 200)
    return createInvalidResult([
      isRedirect(response) ? createRedirectProblem(response, host) : createStatusProblem(response, host),
    ]);
  const result = parseDescriptor(response.body, host);
  if (result.kind === "withdrawn" || isJson(response)) return result;
  const mediaType = getMediaType(response);
  const message = `The descriptor is served ${mediaType ? `as ${quoteText(mediaType)}` : "with no content type"}.`;
  const problem = createProblem("content-type", { message });
  return result.kind === "valid"
    ? createInvalidResult([problem], extractPartialDescriptor(result.descriptor, host))
    : createInvalidResult([...result.problems, problem], result.partialDescriptor);
}

function createStatusProblem({ status }: HttpResponse, host: string): Problem {
  return createProblem("http-status", {
    message: `${getDescriptorUrl(host)} answered with status ${status}.`,
    ...(status === 404 && { fix: "Publish the descriptor at that URL; isto init writes one." }),
  });
}

function createRedirectProblem(response: HttpResponse, host: string): Problem {
  const target = getRedirectTarget(response, getDescriptorUrl(host));
  const targetHost = target && sanitizeText(getHostname(target));
  const serveInstruction = `serve the descriptor at ${getDescriptorUrl(host)} itself.`;
  return createProblem("redirect", {
    message: `The descriptor redirects${target ? ` to ${sanitizeText(target.href)}` : ""}, and no redirect is followed.`,
    fix:
      targetHost && targetHost !== host
        ? `Submit ${targetHost} instead, or ${serveInstruction}`
        : `Remove the redirect and ${serveInstruction}`,
  });
}
