import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { IstoError } from "../schemas/rules/errors.ts";

/** The path of the running `isto` script. */
export const CLI_PATH = String(process.argv[1]);

/** The user's database, registry and proxy variables, which sandbox processes must not inherit. */
export const USER_SETTING_PATTERN = /^(ISTO_\w*|(https?|all|no)_proxy)$/i;

const PRELOAD_MODULE = `data:text/javascript,${encodeURIComponent(`
  // The IPC channel closes whenever the parent exits, including on SIGKILL.
  process.once("disconnect", () => process.kill(process.pid)).channel?.unref();
`)}`;

export type Environment = Record<string, string>;

/** Runs `isto` commands as child processes, because Node reads `NODE_EXTRA_CA_CERTS` only at startup. */
export interface ProcessManager {
  start(args: string[], stdio: IOType, env?: Environment): ChildProcess;
  /** Resolves to the command's stdout. Rejects with its stderr if the exit code is not 0. */
  run(args: string[]): Promise<string>;
  stopAll(): Promise<void>;
}

export function buildChildEnvironment(overrides: Environment): Environment {
  const inheritedVariables = Object.entries(process.env).filter(([name]) => !USER_SETTING_PATTERN.test(name));
  return { ...(Object.fromEntries(inheritedVariables) as Environment), ...overrides };
}

export function createProcessManager(sharedEnv: Environment, shutdownSignal: AbortSignal): ProcessManager {
  const children = new Set<ChildProcess>();
  const start: ProcessManager["start"] = (args, stdio, env) => {
    shutdownSignal.throwIfAborted();
    const child = spawn(process.execPath, ["--import", PRELOAD_MODULE, CLI_PATH, ...args], {
      env: buildChildEnvironment({ ...sharedEnv, ...env }),
      stdio: [stdio, stdio, stdio, "ipc"],
    });
    children.add(child);
    return child.on("exit", () => children.delete(child));
  };
  return {
    start,
    async run(args) {
      const child = start(args, "pipe");
      const [stdout, exitError] = await Promise.all([child.stdout && text(child.stdout), waitForExitError(child)]);
      if (child.exitCode !== 0) throw exitError;
      return stdout ?? "";
    },
    async stopAll() {
      await Promise.all([...children].map((child) => child.kill() && once(child, "exit")));
    },
  };
}

/** Resolves when `child` exits, to the error to report if that exit was unexpected. */
export async function waitForExitError(child: ChildProcess): Promise<IstoError> {
  const [stderr, [code, signal]] = await Promise.all([child.stderr && text(child.stderr), once(child, "exit")]);
  const command = child.spawnargs[child.spawnargs.indexOf(CLI_PATH) + 1];
  const reason = stderr?.trim().replace(/^isto: /, "") || (signal ?? `exit code ${code}`);
  return new IstoError("unavailable", `Sandbox process "isto ${command}" exited: ${reason}`);
}
