import { type Descriptor, validate } from "../../schemas/json/generated/holder-descriptor.ts";
import { normalizeOperator, normalizeServer } from "../../schemas/rules/declared.ts";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { decodeText, parseJson, tryDecodeText } from "../../schemas/rules/json.ts";
import { KB, limits } from "../../schemas/rules/limits.ts";
import { createProblem, type FailedStatus, getFailedStatus, type Problem } from "../../schemas/rules/problems.ts";
import { isObject, toArray } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { findDescriptorWarnings } from "./descriptor-warnings.ts";
import { extractPartialDescriptor, type PartialDescriptor } from "./partial-descriptor.ts";
import { findRuleProblems, getScopeHost } from "./rule-problems.ts";
import { toSchemaProblem } from "./schema-problem.ts";

/** Bounds the size of the response to a malicious file. */
const MAX_PROBLEM_COUNT = 100;

export type DescriptorResult =
  | { kind: "withdrawn" }
  | { kind: "unusable"; status: FailedStatus; problems: Problem[]; partialDescriptor?: PartialDescriptor }
  | { kind: "valid"; descriptor: Descriptor; warnings: Problem[] };

/** §2: parses the descriptor of `host`, and reports all its problems. Without `host`, the servers must share a domain. */
export function parseDescriptor(bytes: Uint8Array, host: string | undefined): DescriptorResult {
  if (bytes.length > limits.descriptorBytes) {
    const message = `The descriptor is larger than the limit of ${limits.descriptorBytes / KB} KB.`;
    return createInvalidResult([createProblem("too-large", { message })]);
  }
  const validText = tryDecodeText(bytes);
  let document: unknown;
  try {
    // The lossy decoding lets a file in another encoding be a withdrawal, and reveals its other problems.
    document = parseJson(validText ?? decodeText(bytes));
  } catch (error) {
    return createInvalidResult([
      createProblem("not-json", { message: `The descriptor is ${getErrorMessage(error)}.` }),
    ]);
  }
  const fields = isObject(document) ? document : undefined;
  // §6.3: honored even if the rest does not validate.
  if (isObject(fields?.registry) && fields.registry.listing === "withdrawn") return { kind: "withdrawn" };

  const servers = toArray(fields?.servers);
  const excessServers = servers.splice(limits.serversPerDescriptor);
  const problems = [
    ...(validText === undefined ? [createEncodingProblem(decodeText(bytes))] : []),
    ...(excessServers.length > 0 ? [createProblem("too-many-servers", { pointer: "/servers" })] : []),
    ...(fields ? findRuleProblems(fields, host) : []),
  ];
  if (validate(document) && problems.length === 0) {
    const warnings = addServerUrls(findDescriptorWarnings(document), servers);
    return { kind: "valid", descriptor: normalizeDescriptor(document), warnings };
  }
  const schemaProblems = validate.errors?.slice(0, MAX_PROBLEM_COUNT).map(toSchemaProblem) ?? [];
  return createInvalidResult(
    addServerUrls([...schemaProblems, ...problems], servers),
    fields && extractPartialDescriptor(fields, getScopeHost(fields, host)),
  );
}

export function createInvalidResult(problems: Problem[], partialDescriptor?: PartialDescriptor): DescriptorResult {
  return {
    kind: "unusable",
    status: getFailedStatus(problems),
    problems: problems.slice(0, MAX_PROBLEM_COUNT),
    ...(partialDescriptor && { partialDescriptor }),
  };
}

function createEncodingProblem(lossyText: string): Problem {
  const lines = lossyText.slice(0, lossyText.indexOf("\ufffd") + 1).split(/\r\n?|\n/);
  const location = `line ${lines.length}, column ${lines.at(-1)?.length}`;
  return createProblem("not-utf-8", { message: `The descriptor is not UTF-8: invalid byte sequence at ${location}.` });
}

/** Sets `serverUrl` on each problem whose pointer is inside an item of `servers`. */
function addServerUrls(problems: Problem[], servers: unknown[]): Problem[] {
  return problems.slice(0, MAX_PROBLEM_COUNT).map((problem) => {
    const server = servers[Number(problem.pointer?.match(/^\/servers\/(\d+)/)?.[1])];

    const url = isObject(server) && typeof server.url === "string" ? URL.parse(server.url) : undefined;
    // A url with credentials is not repeated, because problems are published.
    return url && !url.username && !url.password ? { ...problem, serverUrl: sanitizeText(url.href) } : problem;
  });
}

function normalizeDescriptor({ version, operator, servers, registry }: Descriptor): Descriptor {
  return {
    ...(version !== undefined && { version }),
    operator: normalizeOperator(operator),
    servers: servers.map(normalizeServer),
    registry: { listing: "requested", ...(registry?.terms !== undefined && { terms: registry.terms }) },
  };
}
