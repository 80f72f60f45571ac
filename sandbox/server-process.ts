import { on } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type ProcessManager, waitForExitError } from "./process-manager.ts";

/** One `isto serve` process of the sandbox. */
export interface ServerProcess {
  url: string;
  dataDirectory: string;
  /** Rejects when the process exits. */
  completion: Promise<never>;
  /** Resolves to the next log entry whose `msg` equals `message`. */
  waitForLog(message: string): Promise<Record<string, unknown>>;
  runAdminCommand<Reply>(...args: string[]): Promise<Reply>;
}

export async function startServerProcess(
  processManager: ProcessManager,
  dataDirectory: string,
  serveArgs: string[],
): Promise<ServerProcess> {
  const child = processManager.start(["serve", "--port", "0", "--data", dataDirectory, ...serveArgs], "pipe");
  const completion = waitForExitError(child).then((error) => Promise.reject(error));
  const logLines = createInterface(child.stdout as Readable);
  const waitForLog: ServerProcess["waitForLog"] = async (message) => {
    for await (const [line] of on(logLines, "line", { close: ["close"] })) {
      if (line.includes(`"msg":"${message}"`)) return JSON.parse(line);
    }
    return completion;
  };
  const { url } = await Promise.race([waitForLog("listening"), completion]);
  return {
    url: String(url),
    dataDirectory,
    completion,
    waitForLog,
    runAdminCommand: async (...args) =>
      JSON.parse(await processManager.run(["admin", ...args, "--data", dataDirectory, "--json"])),
  };
}
