import type { CallToolResult } from "@modelcontextprotocol/server";
import { isErrorResult } from "../tools/results/error-results.ts";
import type { ToolResult } from "../tools/types.ts";

/** The text repeats the structured content, for clients that read only one of them. */
export function toCallToolResult(result: ToolResult): CallToolResult {
  return {
    content: [{ type: "text", text: JSON.stringify(result) }],
    structuredContent: result,
    ...(isErrorResult(result) && { isError: true }),
  };
}
