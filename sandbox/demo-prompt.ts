import { once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createResolver } from "../resolver/resolver.ts";
import { hasDisplay } from "../resolver/selection/has-display.ts";
import { hasTerminal, terminalChooser } from "../resolver/selection/terminal-chooser.ts";
import { isObject } from "../schemas/rules/shape.ts";
import { VERSION } from "../schemas/rules/version.ts";
import { buildChildEnvironment, CLI_PATH, type Environment, type ProcessManager } from "./process-manager.ts";
import { SAMPLE_PROFILES, SAMPLE_WISH } from "./sample-profiles.ts";

const CTRL_C = "\u0003";

interface DemoPromptDependencies {
  processManager: ProcessManager;
  /** The environment of agent-side commands: proxy, CA, registry and home directory. */
  agentEnv: Environment & { ISTO_REGISTRY: string };
  holderPagesUrl: string;
  shutdownController: AbortController;
}

/** Prompts for the sample wish in the desktop app or the terminal. Without a terminal it only lists the holders. */
export async function runDemoPrompt(dependencies: DemoPromptDependencies): Promise<void> {
  const { processManager, agentEnv, shutdownController } = dependencies;
  console.log(`Sample wish: "${SAMPLE_WISH.statement}".`);
  if (!hasTerminal()) {
    console.log("Matching holders:");
    await once(processManager.start(["find", SAMPLE_WISH.country, SAMPLE_WISH.category], "inherit", agentEnv), "exit");
  } else if (!hasDisplay() || (await promptInDesktopApp(dependencies)) === "cannot-ask") {
    await promptInTerminal(dependencies);
  }
  if (!shutdownController.signal.aborted) {
    console.log("\nThe sandbox is running. Ctrl-C stops it and removes its files.");
  }
}

/** Starts the desktop app and publishes the wish. Resolves to the outcome. */
async function promptInDesktopApp(dependencies: DemoPromptDependencies): Promise<unknown> {
  const { processManager, agentEnv, holderPagesUrl } = dependencies;
  console.log("Choose its holder in the window.");
  const desktop = processManager.start(["desktop", "--sandbox-url", holderPagesUrl], "pipe", agentEnv);
  desktop.stdout?.pipe(process.stdout);
  desktop.stderr?.pipe(process.stderr);
  await Promise.race([desktop.stdout && once(desktop.stdout, "data"), once(desktop, "exit")]);
  return (await publishSampleWish(dependencies)).outcome;
}

/** Selects the holder in this process. The proxy sends the wish, because this process does not trust the sandbox's CA. */
async function promptInTerminal(dependencies: DemoPromptDependencies): Promise<void> {
  const { agentEnv, holderPagesUrl, shutdownController } = dependencies;
  const { statement, ...query } = SAMPLE_WISH;
  // In raw mode Ctrl-C raises no signal.
  process.stdin.on("keypress", (key) => key === CTRL_C && shutdownController.abort());
  const resolver = createResolver({ registries: [agentEnv.ISTO_REGISTRY] });
  const choice = await resolver
    .choose(query, { wish: { statement }, chooser: terminalChooser, signal: shutdownController.signal })
    .finally(() => resolver.close());
  if (choice.outcome !== "chosen") return console.log(choice.message);

  const { outcome, message, consentUrl } = await publishSampleWish(dependencies, choice.holder.url);
  if (outcome !== "published") return console.log(message);
  // The consent page of a sample holder is printed whenever it receives a wish.
  const isSampleHolder = SAMPLE_PROFILES.some(({ host }) => host === choice.holder.host);
  if (!isSampleHolder && typeof consentUrl === "string") {
    console.log(`${message} Its consent page:\n  ${consentUrl.replace("https:/", holderPagesUrl)}`);
  }
}

/**
 * Calls `isto proxy` as an agent app does, and resolves to the tool's result.
 * With `selectedUrl` the proxy's form is answered with that holder; otherwise the desktop app prompts.
 */
async function publishSampleWish(
  { agentEnv, shutdownController: { signal } }: DemoPromptDependencies,
  selectedUrl?: string,
): Promise<Record<string, unknown>> {
  const client = new Client({ name: "Isto sandbox", version: VERSION }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { holder: selectedUrl } }));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI_PATH, "proxy", "--prompt", selectedUrl ? "host" : "desktop"],
    env: buildChildEnvironment(agentEnv),
  });
  try {
    await client.connect(transport, { signal });
    // Without `askAgain`, a preference saved in a second terminal would override the selection.
    const toolCall = { name: "intent_publish_intent", arguments: { ...SAMPLE_WISH, askAgain: true } };
    for (;;) {
      const { structuredContent } = await client.callTool(toolCall, undefined, { signal });
      const result = isObject(structuredContent) ? structuredContent : {};
      if (result.outcome !== "waiting") return result;
    }
  } finally {
    await client.close();
  }
}
