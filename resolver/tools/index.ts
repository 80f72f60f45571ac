export { createTools } from "./create-tools.ts";
export { isErrorResult } from "./results/error-results.ts";
export type {
  AnswerPromptOptions,
  CallToolOptions,
  ToolDefinition,
  ToolPrompt,
  ToolReply,
  ToolResult,
  Tools,
  ToolsOptions,
} from "./types.ts";
