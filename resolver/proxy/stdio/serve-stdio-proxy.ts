import { parseRegistryConfig } from "../../cache/registry-config.ts";
import { getToolDefinitions } from "../../tools/definitions.ts";
import type { CallHandler, ProxyOptions, ProxyUi, ToolCall, ToolCallResponse } from "../types.ts";
import { serveStreams } from "./serve-streams.ts";

const FLUSH_TIMEOUT_MS = 200;

/**
 * Serves the tools until stdin closes or a signal arrives. Agent apps start the proxy for every conversation and
 * rarely call it, so the resolver is loaded by the first `tools/call`.
 */
export function serveStdioProxy(options: ProxyOptions, ui: ProxyUi): void {
  // An invalid --registry should fail during setup, not in a conversation.
  if (options.registry?.length) parseRegistryConfig({ registries: options.registry, quorum: options.quorum });
  let handler: Promise<CallHandler> | undefined;
  let shutdown: Promise<never> | undefined;

  async function handleCall(call: ToolCall): Promise<ToolCallResponse> {
    if (shutdown) return shutdown;
    handler ??= import("./open-stdio-handler.ts").then(({ openStdioHandler }) => openStdioHandler(options, ui));
    return (await handler).handleCall(call);
  }

  async function closeAndExit(): Promise<never> {
    await Promise.allSettled([handler?.then(({ close }) => close())]);
    // Writes to a pipe can be asynchronous, and the last result may contain an intentCode.
    await new Promise((resolve) => {
      setImmediate(() => process.stdout.write("", resolve));
      setTimeout(resolve, FLUSH_TIMEOUT_MS);
    });
    process.exit();
  }

  function startShutdown(): void {
    shutdown ??= closeAndExit();
  }

  const definitions = getToolDefinitions({ hasWindow: true });
  const loadViewHtml = options.prompt === "desktop" ? undefined : ui.chatView.loadHtml;
  serveStreams({ definitions, handleCall, loadViewHtml }, process.stdin, process.stdout);
  process.stdin.once("close", startShutdown).once("end", startShutdown);
  // Replaces the command line's handler, which exits at once on EPIPE and would lose an in-flight publish.
  process.stdout.removeAllListeners("error").on("error", startShutdown);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, startShutdown);
}
