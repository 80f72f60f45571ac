import { normalizeUrl } from "../../schemas/rules/declared.ts";
import { getHostname, getUrlError } from "../../schemas/rules/hosts.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { getRegistrableDomain, isInScope } from "../../schemas/rules/scope.ts";
import { isObject, toArray } from "../../schemas/rules/shape.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";

/** Applies the rules that JSON Schema cannot express. `document` need not be valid, so that no problem hides another. */
export function* findRuleProblems(document: Record<string, unknown>, host: string | undefined): Iterable<Problem> {
  const { operator, servers, registry = {} } = document;
  if (isObject(operator)) {
    yield* findBlankTextProblems(operator.name, "/operator/name");
    yield* findBlankTextProblems(operator.contact, "/operator/contact");
  }
  const scopeHost = getScopeHost(document, host);
  const seenUrls = new Set<string>();
  for (const [index, server] of toArray(servers).entries()) {
    if (!isObject(server)) continue;
    yield* findServerTextProblems(server, `/servers/${index}`);
    if (typeof server.url !== "string" || server.url === "") continue;
    const pointer = `/servers/${index}/url`;
    const url = normalizeUrl(server.url);
    yield* findUrlProblems(url, scopeHost, pointer);
    if (seenUrls.has(url))
      yield createProblem("duplicate-url", { pointer, message: `${quoteText(url)} is declared twice.` });
    seenUrls.add(url);
  }
  if (isObject(registry) && registry.listing === undefined) {
    yield createProblem("listing-not-requested", { pointer: "/registry/listing" });
  }
}

/** Returns `host`, or for a file whose host is unknown, the registrable domain of the first valid server url. */
export function getScopeHost({ servers }: Record<string, unknown>, host: string | undefined): string | undefined {
  if (host !== undefined) return host;
  const urls = toArray(servers).map(
    (server) => isObject(server) && typeof server.url === "string" && URL.parse(server.url),
  );
  const firstUrl = urls.find((url) => url && !getUrlError(url));
  return firstUrl ? getRegistrableDomain(getHostname(firstUrl)) : undefined;
}

function* findUrlProblems(serverUrl: string, host: string | undefined, pointer: string): Iterable<Problem> {
  const url = URL.parse(serverUrl);
  const urlError = url ? getUrlError(url) : "it is not an absolute URL";
  if (urlError) {
    yield createProblem("server-url", { pointer, message: `The server's url is not allowed: ${urlError}.` });
  } else if (host !== undefined && !isInScope(host, serverUrl)) {
    yield createProblem("out-of-scope", {
      pointer,
      message: `${quoteText(serverUrl)} is neither on ${host} nor under its domain.`,
    });
  }
  yield* findLengthProblems(serverUrl, limits.urlLength, pointer);
}

function* findServerTextProblems(server: Record<string, unknown>, pointer: string): Iterable<Problem> {
  yield* findBlankTextProblems(server.binding, `${pointer}/binding`);
  for (const [index, profile] of toArray(server.profiles).entries()) {
    yield* findBlankTextProblems(profile, `${pointer}/profiles/${index}`);
  }
  // A truncated category would be a different category.
  for (const [index, category] of toArray(server.categories).entries()) {
    yield* findLengthProblems(category, limits.nameLength, `${pointer}/categories/${index}`);
  }
}

function* findBlankTextProblems(value: unknown, pointer: string): Iterable<Problem> {
  if (typeof value !== "string" || value === "" || sanitizeText(value) !== "") return;
  yield createProblem("descriptor-invalid", {
    pointer,
    message: "The text has no visible character.",
    fix: "Enter a value.",
  });
}

function* findLengthProblems(value: unknown, maxLength: number, pointer: string): Iterable<Problem> {
  if (typeof value !== "string" || value.length <= maxLength) return;
  yield createProblem("too-long", {
    pointer,
    message: `The text is longer than the limit of ${maxLength} characters.`,
  });
}
