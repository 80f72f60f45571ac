import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { createInterface } from "node:readline";
import type { Answer, Chooser } from "../../../resolver/selection/prompt.ts";
import { getErrorCode, IstoError } from "../../../schemas/rules/errors.ts";
import { SECOND } from "../../../schemas/rules/limits.ts";
import { type AppAddress, openAppAddresses } from "./app-addresses.ts";

const HANDSHAKE_TIMEOUT_MS = 3 * SECOND;

export interface RunningApp {
  chooser: Chooser;
  /** Brings the window to the front, and resolves to whether that succeeded. */
  show(): Promise<boolean>;
}

/** Finds the newest app that passes the handshake and has `configId`, if given. Deletes the addresses of dead apps. */
export async function findRunningApp(home: string, configId?: string): Promise<RunningApp | undefined> {
  const addressRecords = openAppAddresses(home);
  const { values: addresses } = await addressRecords.listValid();
  for (const address of addresses.sort((a, b) => b.startedAt - a.startedAt)) {
    if (configId && address.configId !== configId) continue;
    const state = await probeApp(address);
    if (state === "running") return createAppClient(address);
    if (state === "dead") await addressRecords.delete(address.url);
  }
  return undefined;
}

async function probeApp({ url, proof }: AppAddress): Promise<"running" | "dead" | "unresponsive"> {
  try {
    const response = await postJson(`${url}hello`, {}, AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS));
    response.destroy();
    return response.headers["isto-proof"] === proof ? "running" : "dead";
  } catch (error) {
    return getErrorCode(error) === "ECONNREFUSED" ? "dead" : "unresponsive";
  }
}

function createAppClient({ url }: AppAddress): RunningApp {
  return {
    // The connection stays open until `signal` aborts, so each side detects at once that the other has exited.
    async chooser(prompt, { signal }) {
      const reply = await postJson(`${url}prompt`, prompt, signal)
        .then(readAnswerLine)
        .catch(() => signal.throwIfAborted());
      if (!reply) throw new IstoError("unavailable", "The desktop app closed before the prompt was answered.");
      return reply.answer;
    },
    show: () =>
      postJson(`${url}show`, {}).then(
        (response) => response.destroy().statusCode === 200,
        () => false,
      ),
  };
}

async function readAnswerLine(response: IncomingMessage): Promise<{ answer?: Answer } | undefined> {
  if (response.statusCode !== 200) return void response.destroy();
  const lines = createInterface({ input: response });
  const [line] = await once(lines, "line");
  lines.close();
  response.socket.unref();
  return JSON.parse(line);
}

/** `agent: false` keeps the secret from any proxy server that the environment configures. */
async function postJson(url: string, body: unknown, signal?: AbortSignal): Promise<IncomingMessage> {
  const clientRequest = request(url, {
    method: "POST",
    agent: false,
    headers: { "content-type": "application/json" },
    signal,
  });
  const [response] = await once(clientRequest.end(JSON.stringify(body)), "response");
  // Later errors are emitted on the response.
  clientRequest.on("error", () => {});
  return response;
}
