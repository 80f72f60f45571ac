import { userInfo } from "node:os";

/** The account that runs this process; under sudo, the account that invoked it. */
export function getOperatorName(): string {
  try {
    return process.env.SUDO_USER || userInfo().username;
  } catch {
    // A container's user may have no passwd entry.
    return `uid ${process.getuid?.()}`;
  }
}
