import { execFile } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findFreePort } from "./free-port.ts";
import { findProgram } from "./prerequisites.ts";

const DEBIAN_DIRECTORY = "/usr/lib/postgresql";
const debianPaths = existsSync(DEBIAN_DIRECTORY)
  ? readdirSync(DEBIAN_DIRECTORY).map((version) => join(DEBIAN_DIRECTORY, version, "bin/initdb"))
  : [];

/** The path of PostgreSQL's `initdb`, for `describeWith`. */
export const initdb = debianPaths.find(existsSync) ?? findProgram("initdb");

/** Starts a private PostgreSQL server on loopback. `createDatabase()` creates an empty database and resolves to its URL. */
export async function startPostgres() {
  const directory = mkdtempSync(join(tmpdir(), "isto-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(directory, user.uid, user.gid);
  const runTool = (name, ...args) =>
    promisify(execFile)(join(dirname(initdb), name), ["-D", join(directory, "data"), ...args], {
      ...user,
      cwd: directory,
    });
  const port = await findFreePort();
  const start = () =>
    runTool("pg_ctl", "-w", "-l", join(directory, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ${directory}`, "start");
  const stop = () => runTool("pg_ctl", "-w", "-m", "immediate", "stop");
  await runTool("initdb", "-U", "isto", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  await start();

  const getUrl = (name) => `postgres://isto@127.0.0.1:${port}/${name}`;
  let databaseCount = 0;
  return {
    start,
    stop,
    async createDatabase() {
      const [client, name] = [new pg.Client(getUrl("postgres")), `test${++databaseCount}`];
      await client.connect();
      await client.query(`create database ${name}`).finally(() => client.end());
      return getUrl(name);
    },
    close: () => stop().finally(() => rmSync(directory, { recursive: true, force: true })),
  };
}
