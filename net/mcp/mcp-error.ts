import { decodeText } from "../../schemas/rules/json.ts";
import { KB, limits } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import { getRedirectTarget, type HttpResponse, type HttpResponseHead, isRedirect } from "../http/http-response.ts";
import { NetworkError } from "../http/network-error.ts";
import type { Message } from "./messages.ts";

/** The wording of the official SDKs and their examples, such as "No valid session ID provided". */
const UNKNOWN_SESSION_MESSAGE =
  /\b(invalid|unknown|missing|expired|no valid) (mcp[ -])?session|\bsession([ -]id)? (is |has )?(not found|expired|invalid|unknown|terminated)|\bserver not initiali[sz]ed/i;
/** A longer body is an error page, which may mention sessions for any reason. */
const MAX_PLAIN_ERROR_BYTES = KB;

/** A JSON-RPC error. `message` is sanitized, but is still untrusted text. */
export interface RpcError {
  code: number;
  message: string;
  data: unknown;
}

/** The server answered an MCP request with an HTTP status other than 2xx, a JSON-RPC error, or both. */
export class McpResponseError extends NetworkError {
  override name = "McpResponseError";
  readonly head: HttpResponseHead;
  readonly rpc: RpcError | undefined;
  /** MCP specifies status 404 for an unknown session. Servers based on the SDK's examples send 400 with a message. */
  readonly indicatesUnknownSession: boolean;

  constructor(url: string, method: string, { status, headers, body }: HttpResponse, rpcResponse: Message | undefined) {
    const rpc = parseRpcError(rpcResponse?.error);
    super(createResponseProblem(url, method, { status, headers }, rpc), { sent: true });
    this.head = { status, headers };
    this.rpc = rpc;
    const errorText = rpc?.message ?? (body.length <= MAX_PLAIN_ERROR_BYTES ? decodeText(body) : "");
    this.indicatesUnknownSession = status === 404 || (status === 400 && UNKNOWN_SESSION_MESSAGE.test(errorText));
  }
}

/** The server's response is not valid MCP. */
export function createProtocolError(message: string): NetworkError {
  return new NetworkError(createProblem("not-mcp", { message }), { sent: true });
}

export function createRevisionError(): NetworkError {
  return new NetworkError(createProblem("mcp-revision"), { sent: true });
}

function parseRpcError(error: unknown): RpcError | undefined {
  if (!isObject(error) || typeof error.code !== "number") return undefined;
  const message = typeof error.message === "string" ? sanitizeText(error.message, limits.holderTextLength) : "";
  return { code: error.code, message, data: error.data };
}

function createResponseProblem(
  url: string,
  method: string,
  head: HttpResponseHead,
  rpc: RpcError | undefined,
): Problem {
  if (isRedirect(head)) {
    const target = getRedirectTarget(head, url);
    return createProblem("redirect", {
      message: `The server answered ${method} with a redirect (${head.status}), which is never followed.`,
      ...(target && {
        fix: `Declare ${sanitizeText(target.href)} as the server's url, or respond without a redirect.`,
      }),
    });
  }
  const rpcDetail = rpc ? ` (JSON-RPC error ${rpc.code}: ${quoteText(rpc.message)})` : "";
  if (head.status === 401) {
    return createProblem("http-status", {
      message: `The server requires authentication: it answered ${method} with status 401${rpcDetail}.`,
      fix: "Accept MCP requests without credentials. The person identifies themselves on the consent page.",
    });
  }
  return head.status >= 300
    ? createProblem("http-status", { message: `The server answered ${method} with status ${head.status}${rpcDetail}.` })
    : createProblem("mcp-error", { message: `The server rejected ${method}${rpcDetail}.` });
}
