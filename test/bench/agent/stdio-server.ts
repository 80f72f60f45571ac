import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Drives a stdio server with no client library, whose own cost would hide the difference. */
export async function startStdioServer(args, env) {
  const startTime = performance.now();
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const sendMessage = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  async function sendRequest(method, params) {
    sendMessage({ id: ++id, method, params });
    const { value } = await lines.next();
    const { result } = JSON.parse(value);
    if (!result || result.isError) throw new Error(`${method} failed: ${value}`);
    return result;
  }
  await sendRequest("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  sendMessage({ method: "notifications/initialized" });
  await sendRequest("tools/list", {});
  return {
    startMs: performance.now() - startTime,
    getMemoryMb: () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])) / 1024,
    call: async (name, args) => (await sendRequest("tools/call", { name, arguments: args })).structuredContent,
    stop: () => child.kill() && once(child, "exit"),
  };
}
