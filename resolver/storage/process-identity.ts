import { hostname as getHostname } from "node:os";
import { getErrorCode } from "../../schemas/rules/errors.ts";

export interface ProcessIdentity {
  hostname: string;
  pid: number;
}

export function getProcessIdentity(pid = process.pid): ProcessIdentity {
  return { hostname: getHostname(), pid };
}

export function isCurrentProcess({ hostname, pid }: ProcessIdentity): boolean {
  return hostname === getHostname() && pid === process.pid;
}

/** True only if the process is known to have exited. A process on another machine counts as running. */
export function hasProcessExited({ hostname, pid }: ProcessIdentity): boolean {
  try {
    return hostname === getHostname() && !process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === "ESRCH";
  }
}
