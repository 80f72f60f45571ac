import type { HttpClient } from "../../net/http/http-client.ts";
import type { UrlPolicy } from "../../net/http/url-policy.ts";
import { connectMcp, type McpConnection } from "../../net/mcp/mcp-client.ts";
import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import { findContactFields } from "../../schemas/rules/contact-fields.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createProblem, getFailedStatus, type Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK, CONSENT_LINK_TOOLS, REFERENCE_REGISTRY, SEARCH_TOOL } from "../../schemas/rules/protocol.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import { toHolderProblem } from "../descriptor/fetch-descriptor.ts";
import type { ServerCheck } from "./check-result.ts";
import { findSenderWarnings } from "./sender-warnings.ts";

const INTENT_TOOLS: readonly string[] = [...CONSENT_LINK_TOOLS, SEARCH_TOOL];
const [PUBLISH_TOOL] = CONSENT_LINK_TOOLS;
const REGISTRY_URL_WITHOUT_SCHEME = REFERENCE_REGISTRY.replace("https://", "");

/** The part of a tool list that the check retains. The complete list may be megabytes long. */
interface ToolSummary {
  /** Sanitized and bounded, with `INTENT_TOOLS` first. */
  names: string[];
  /** The input schemas of the listed `INTENT_TOOLS`. */
  schemas: Map<string, unknown>;
}

/** §5: checks one server without calling a tool. Rejects only if `signal` aborts. */
export async function checkServer(
  httpClient: HttpClient,
  declared: DeclaredServer,
  options: { signal?: AbortSignal | undefined; urlPolicy?: UrlPolicy },
): Promise<ServerCheck> {
  if (declared.binding !== "mcp") {
    return { declared, status: "unchecked", problems: [], warnings: [createProblem("unchecked-binding")] };
  }
  let connection: McpConnection | undefined;
  try {
    connection = await connectMcp(httpClient, declared.url, options); // §5.1
    const { names, schemas } = await summarizeTools(connection, options.signal); // §5.2
    const { problems, warnings } = declared.profiles.includes(CONSENT_LINK)
      ? checkConsentLinkProfile(declared, schemas)
      : { problems: [], warnings: [] };
    const { serverName, instructions } = connection;
    if (!instructions?.includes(REGISTRY_URL_WITHOUT_SCHEME)) warnings.push(createProblem("no-registry-pointer")); // §7.5
    const status = problems.length > 0 ? getFailedStatus(problems) : declared.deprecated ? "deprecated" : "active";
    return { declared, status, problems, warnings, tools: names, ...(serverName && { serverName }) };
  } catch (error) {
    const problems = [toHolderProblem(error)];
    return { declared, status: getFailedStatus(problems), problems, warnings: [] };
  } finally {
    await connection?.close();
  }
}

async function summarizeTools(connection: McpConnection, signal: AbortSignal | undefined): Promise<ToolSummary> {
  const schemas = new Map<string, unknown>();
  const otherNames = new Set<string>();
  for await (const page of connection.iterateToolPages({ signal })) {
    for (const { name, inputSchema } of page) {
      if (INTENT_TOOLS.includes(name)) schemas.set(name, schemas.get(name) ?? inputSchema);
      else if (otherNames.size < limits.publishedTools) otherNames.add(sanitizeText(name, limits.toolNameLength));
    }
  }
  const names = [
    ...INTENT_TOOLS.filter((name) => schemas.has(name)),
    // Sanitizing must not turn another name into that of an intent tool.
    ...[...otherNames].filter((name) => name !== "" && !INTENT_TOOLS.includes(name)),
  ];
  return { names: names.slice(0, limits.publishedTools), schemas };
}

function checkConsentLinkProfile(
  declared: DeclaredServer,
  schemas: ToolSummary["schemas"],
): { problems: Problem[]; warnings: Problem[] } {
  const publishSchema = schemas.get(PUBLISH_TOOL);
  const { topLevel, nested } = findContactFields(publishSchema); // §5.3
  const rootProperties = isObject(publishSchema) && isObject(publishSchema.properties) ? publishSchema.properties : {};
  const describeField = (field: string) => ({ message: `${PUBLISH_TOOL} has the property ${quoteText(field)}.` });
  return {
    problems: [
      ...CONSENT_LINK_TOOLS.filter((name) => !schemas.has(name)).map((name) =>
        createProblem("missing-tool", { message: `The server does not list the tool ${name}.` }),
      ),
      ...topLevel.map((field) =>
        createProblem(field in rootProperties ? "contact-field" : "contact-field-indirect", describeField(field)),
      ),
    ],
    warnings: [
      ...nested.map((field) => createProblem("contact-field-nested", describeField(field))),
      ...findSenderWarnings(declared, schemas),
    ],
  };
}
