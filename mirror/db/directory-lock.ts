import { createHash, randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readdir, realpath, rm, symlink } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { getErrorCode, IstoError } from "../../schemas/rules/errors.ts";

type ReleaseLock = () => Promise<void>;

const SOCKET_NAME_PATTERN = /^owner-\w+\.sock$/;
const MAX_ATTEMPT_COUNT = 8;

/**
 * Acquires exclusive use of `directory`. The lock is a listening socket, so the operating system releases it when the
 * process exits for any reason, and a paused process keeps it.
 */
export async function lockDirectory(directory: string): Promise<ReleaseLock> {
  const path = await realpath(directory);
  for (let attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
    const releaseLock = await (process.platform === "win32" ? tryLockWithPipe(path) : tryLockWithSocket(path));
    if (releaseLock) return releaseLock;
    // Simultaneous attempts all fail, so they retry after a random backoff.
    await setTimeout(randomInt(10, 150));
  }
  throw new IstoError("input", `Another isto is already using ${directory}. Stop it, or use a different --data.`);
}

async function tryLockWithPipe(directory: string): Promise<ReleaseLock | undefined> {
  try {
    return await listenOnPath(`\\\\.\\pipe\\isto-${createHash("sha256").update(directory).digest("hex")}`);
  } catch (error) {
    if (getErrorCode(error) === "EADDRINUSE") return undefined;
    throw error;
  }
}

/** Listens on a unique socket before it looks for others, so at least one of two competing processes sees the other. */
async function tryLockWithSocket(directory: string): Promise<ReleaseLock | undefined> {
  // A socket path is limited to about 100 bytes, so the directory is accessed through a short symlink.
  const tempDirectory = await mkdtemp(join(tmpdir(), "isto-"));
  const linkPath = join(tempDirectory, "d");
  const socketName = `owner-${randomBytes(6).toString("hex")}.sock`;
  try {
    await symlink(directory, linkPath);
    const closeSocket = await listenOnPath(join(linkPath, socketName));
    const releaseLock = (): Promise<void> => closeSocket().then(() => rm(join(directory, socketName), { force: true }));
    const otherNames = (await readdir(directory)).filter(
      (name) => SOCKET_NAME_PATTERN.test(name) && name !== socketName,
    );
    const probeResults = await Promise.all(otherNames.map((name) => probeSocket(join(linkPath, name))));
    if (!probeResults.includes(true) && (await readdir(directory)).includes(socketName)) return releaseLock;
    await releaseLock();
    return undefined;
  } finally {
    await rm(tempDirectory, { recursive: true });
  }
}

async function listenOnPath(path: string): Promise<ReleaseLock> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(path), "listening");
  return () => new Promise((resolve) => server.close(() => resolve()));
}

/** Resolves to whether a process listens on `path`, and deletes a stale socket file. */
async function probeSocket(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    if (!["ECONNREFUSED", "ENOENT", "ENOTSOCK"].includes(getErrorCode(error) ?? "")) return true;
    await rm(path, { force: true });
    return false;
  } finally {
    socket.destroy();
  }
}
