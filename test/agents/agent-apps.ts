import { join } from "node:path";

export const PROMPT = "Find me a used estate car in Žilina.";
const API_KEY = "key-for-the-mock-model";

const getPackagePath = (path) => join(process.env.TEST_AGENTS_DIRECTORY, "node_modules", path);

/**
 * For each app id of `isto connect`: how to point the app at the model at `modelUrl`. `files` are written to the
 * temporary `home` before connecting. `batchArgs` run one prompt without a terminal.
 */
export const agentApps = {
  "claude-code": (modelUrl, home) => ({
    command: [getPackagePath(`@anthropic-ai/claude-code-linux-${process.arch}/claude`)],
    env: { ANTHROPIC_BASE_URL: modelUrl, ANTHROPIC_AUTH_TOKEN: API_KEY, ENABLE_TOOL_SEARCH: "false" },
    files: {
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [home]: { hasTrustDialogAccepted: true } },
      }),
      ".claude/settings.json": JSON.stringify({ permissions: { allow: ["mcp__isto"], defaultMode: "default" } }),
    },
    batchArgs: ["--print", PROMPT],
  }),
  "gemini-cli": (modelUrl, home) => ({
    command: [process.execPath, getPackagePath("@google/gemini-cli/bundle/gemini.js")],
    env: { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: API_KEY },
    files: {
      ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "gemini-api-key" } } }),
      ".gemini/trustedFolders.json": JSON.stringify({ [home]: "TRUST_FOLDER" }),
    },
    batchArgs: ["--model", "mock", "--allowed-mcp-server-names", "isto", "--yolo", "--prompt", PROMPT],
  }),
  codex: (modelUrl, home) => ({
    command: [process.execPath, getPackagePath("@openai/codex/bin/codex.js")],
    env: {},
    files: {
      ".codex/config.toml": `model = "mock"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
wire_api = "responses"

[projects."${home}"]
trust_level = "trusted"

[mcp_servers.isto]
args = ["proxy"]
required = true
default_tools_approval_mode = "approve"
`,
    },
    batchArgs: ["exec", "--skip-git-repo-check", PROMPT],
  }),
  opencode: (modelUrl) => ({
    command: [getPackagePath(`opencode-linux-${process.arch}/bin/opencode`)],
    env: { OPENCODE_DISABLE_MODELS_FETCH: "true" },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        model: "mock/mock",
        provider: {
          mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${modelUrl}/v1` }, models: { mock: {} } },
        },
      }),
    },
    batchArgs: ["run", PROMPT],
  }),
};
