import { readFileSync } from "node:fs";
import { loadHostRepository } from "../../../mirror/db/host-repository.ts";
import { openStore } from "../../../mirror/db/open.ts";
import { HOUR } from "../../../schemas/rules/limits.ts";
import { createTempDirectory, startIsto } from "../../support/cli.ts";
import { buildRegistry } from "../farm/holders.ts";

/** Creates a data directory with `entryCount` listed holders, none of which is due for a check. */
export async function seedDataDirectory(entryCount) {
  const dataDirectory = createTempDirectory();
  const store = await openStore({ dataDirectory });
  const hosts = await loadHostRepository(store, Date.now);
  const now = Date.now();
  const lastCheck = { at: now, slow: false, listingStatus: "requested", problems: [] };
  const buildRecord = (entry) => ({ host: entry.id, dueAt: now + 5 * HOUR, entry, passedAt: now, lastCheck });
  await Promise.all(buildRegistry(entryCount).entries.map((entry) => hosts.update(entry.id, () => buildRecord(entry))));
  await store.db.insertInto("documents").values({ name: "mode", value: '"reference"' }).execute();
  await store.close();
  return dataDirectory;
}

export async function startRegistry(dataDirectory, args = []) {
  const server = startIsto(["serve", "--port", "0", "--data", dataDirectory, "--mcp-registry", "off", ...args]);
  const [line] = await server.waitForOutput(/^.*"msg":"listening".*$/m);
  const readMemoryMb = (field) =>
    readFileSync(`/proc/${server.child.pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)[1] / 1024;
  return {
    ...server,
    ...JSON.parse(line),
    dataDirectory,
    getPeakMemoryMb: () => readMemoryMb("VmHWM"),
    getMemoryMb: () => readMemoryMb("VmRSS"),
  };
}
