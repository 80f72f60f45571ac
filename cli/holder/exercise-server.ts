import { randomInt } from "node:crypto";
import { buildSampleQuery } from "../../discovery/check/sample-query.ts";
import { ArgumentMappingError, mapArguments, mapIntentCode } from "../../discovery/tool-arguments/map-arguments.ts";
import { getSchemaFields } from "../../discovery/tool-arguments/schema-fields.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import { NetworkError } from "../../net/http/network-error.ts";
import { connectMcp, type McpConnection, type McpTool } from "../../net/mcp/mcp-client.ts";
import { assertNoErrorField, parseHolderReply, type ReplyFields } from "../../resolver/intents/holder-reply.ts";
import { isHolderCode } from "../../resolver/intents/publish-outcome.ts";
import { Refusal } from "../../resolver/intents/refusal.ts";
import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK_TOOLS } from "../../schemas/rules/protocol.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import {
  createReplyProblem,
  findAfterWithdrawalProblems,
  findBeforeConsentProblems,
  findPublishProblems,
  findUnknownCodeProblems,
  findWithdrawalProblems,
} from "./exercise-rules.ts";

const [PUBLISH_TOOL, GET_TOOL, MATCHES_TOOL, WITHDRAW_TOOL] = CONSENT_LINK_TOOLS;
const TEST_STATEMENT = "TEST from isto check --exercise. Not a real wish; please ignore it.";
const MAX_WITHDRAWAL_ATTEMPT_COUNT = 3;

type IntentCode = string | number;
type ReplyRule = (call: string, reply: ReplyFields, isMatchList: boolean) => Problem[];

export interface ExerciseOptions {
  /** The host whose scope the consent link must be in. Defaults to that of the server. */
  host: string | undefined;
  /** Whether the user supplied the server's URL, which may then be private. */
  isTrustedUrl: boolean;
  /** Skips the remaining calls, except the withdrawal. A publish in flight is not aborted, because its code is needed. */
  signal?: AbortSignal;
}

interface ExerciseContext extends ExerciseOptions {
  declared: DeclaredServer;
  connection: McpConnection;
  tools: McpTool[];
}

/** Runs a marked test wish through the `consent-link` tools, withdraws it, and returns the problems found. */
export async function exerciseServer(
  httpClient: HttpClient,
  declared: DeclaredServer,
  options: ExerciseOptions,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  let connection: McpConnection | undefined;
  try {
    connection = await connectMcp(httpClient, declared.url, { urlPolicy: options.isTrustedUrl ? "trusted" : "holder" });
    const tools = await connection.listTools();
    if (!options.signal?.aborted) problems.push(...(await runExercise({ ...options, declared, connection, tools })));
  } catch (error) {
    problems.push(toCallProblem(connection ? "tools/list" : "initialize", error));
  } finally {
    await connection?.close();
  }
  return problems.map((problem) => ({ ...problem, serverUrl: declared.url }));
}

async function runExercise(context: ExerciseContext): Promise<Problem[]> {
  let reply: ReplyFields;
  try {
    reply = await publishTestWish(context);
  } catch (error) {
    const problem = toCallProblem(PUBLISH_TOOL, error);
    return [error instanceof NetworkError && error.sent ? addCleanupNotice(problem) : problem];
  }
  const { intentCode } = reply;
  if (!isHolderCode(intentCode)) {
    return [addCleanupNotice(createReplyProblem("exercise-reply", PUBLISH_TOOL, "an intentCode", reply))];
  }
  // None of these steps rejects, so the withdrawal is always reached.
  return [
    ...findPublishProblems(PUBLISH_TOOL, reply, context.declared.url, context.host),
    ...(await checkQueryTools(context, intentCode, "before consent", findBeforeConsentProblems)),
    ...(await withdrawTestWish(context, intentCode)),
    ...(await checkQueryTools(context, intentCode, "after the withdrawal", findAfterWithdrawalProblems)),
    // The withdrawal tool is not called with this code, which could identify a real wish.
    ...(await checkQueryTools(context, createUnknownCode(intentCode), "with an unknown code", findUnknownCodeProblems)),
  ];
}

async function publishTestWish(context: ExerciseContext): Promise<ReplyFields> {
  const inputSchema = getInputSchema(context, PUBLISH_TOOL);
  const fields = getSchemaFields(inputSchema);
  const query = buildSampleQuery(context.declared, fields);
  const mapping = mapArguments(fields, query, { statement: TEST_STATEMENT, language: query.language });
  return callTool(context, PUBLISH_TOOL, mapping.arguments);
}

async function checkQueryTools(
  context: ExerciseContext,
  intentCode: IntentCode,
  phase: string,
  rule: ReplyRule,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const toolName of [GET_TOOL, MATCHES_TOOL]) {
    if (!context.signal?.aborted) problems.push(...(await checkCall(context, toolName, intentCode, phase, rule)));
  }
  return problems;
}

/** Reports the first attempt's problems, and retries so that the test wish does not stay at the server. */
async function withdrawTestWish(context: ExerciseContext, intentCode: IntentCode): Promise<Problem[]> {
  const phase = `for the test wish ${quoteText(String(intentCode))}`;
  const attemptWithdrawal = () => checkCall(context, WITHDRAW_TOOL, intentCode, phase, findWithdrawalProblems);
  const problems = await attemptWithdrawal();
  if (problems.length === 0) return [];
  for (let attemptCount = 1; attemptCount < MAX_WITHDRAWAL_ATTEMPT_COUNT; attemptCount++) {
    if ((await attemptWithdrawal()).length === 0) return problems;
  }
  return problems.map(addCleanupNotice);
}

async function checkCall(
  context: ExerciseContext,
  toolName: string,
  intentCode: IntentCode,
  phase: string,
  rule: ReplyRule,
): Promise<Problem[]> {
  const call = `${toolName} ${phase}`;
  try {
    const toolArguments = { intentCode: mapIntentCode(getInputSchema(context, toolName), intentCode) };
    const reply = await callTool(context, toolName, toolArguments);
    assertNoErrorField("The server", reply);
    return rule(call, reply, toolName === MATCHES_TOOL);
  } catch (error) {
    return [toCallProblem(call, error)];
  }
}

async function callTool(
  { connection }: ExerciseContext,
  toolName: string,
  toolArguments: Record<string, unknown>,
): Promise<ReplyFields> {
  return parseHolderReply("The server", await connection.callTool(toolName, toolArguments));
}

function getInputSchema({ tools }: ExerciseContext, toolName: string): unknown {
  return tools.find(({ name }) => name === toolName)?.inputSchema;
}

/** Keeps the format of `intentCode` where possible, so that the server looks the code up instead of rejecting it. */
function createUnknownCode(intentCode: IntentCode): IntentCode {
  const largeNumber = randomInt(2 ** 30, 2 ** 31);
  if (typeof intentCode === "number") return largeNumber;
  const rotatedCode = intentCode.replace(/([a-z\d])([a-z\d]{7})$/i, "$2$1");
  return rotatedCode === intentCode || /\d{8}$/.test(intentCode) ? `${intentCode}${largeNumber}` : rotatedCode;
}

function toCallProblem(call: string, error: unknown): Problem {
  if (error instanceof ArgumentMappingError) {
    const { fix } = createProblem("wish-unsupported");
    return createProblem("exercise-call-failed", { message: `${call} was not called: ${error.reason}.`, fix });
  }
  const toolError = error instanceof Refusal && `It returned the error ${quoteText(error.holderSays ?? "")}.`;
  return createProblem("exercise-call-failed", { message: `${call} failed. ${toolError || getErrorMessage(error)}` });
}

function addCleanupNotice(problem: Problem): Problem {
  const notice = `The server may still have the wish "${TEST_STATEMENT}" Delete it manually.`;
  return { ...problem, message: `${problem.message} ${notice}` };
}
