import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ADCP_PATH } from "../../../../mirror/adcp/protocol.ts";
import { createTempDirectory, runIsto } from "../../../support/cli.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const submitHolder = (host, server) => server.submit(testNetwork.addHolder(host).host);
const runAdmin = ({ dataDirectory }, ...args) => runIsto(["admin", ...args, "--data", dataDirectory]);
const getPinnedKeys = async (server) => new URL((await server.callAdmin("pin")).body.pin).hash;

function writeTempFile(content) {
  const file = join(createTempDirectory(), "backup");
  writeFileSync(file, content);
  return file;
}

/** Backs up during submissions, and expects the restored server to list every host acknowledged before the backup. */
async function expectCompleteBackup(server, name, restoreArgs = []) {
  const acknowledgedHosts = [];
  let isSubmitting = true;
  const submissionLoop = (async () => {
    for (let index = 0; isSubmitting; index++)
      acknowledgedHosts.push((await submitHolder(`${name}${index}.example`, server)).body.entry.id);
  })();
  await expect.poll(() => acknowledgedHosts.length).toBeGreaterThan(2);
  const [expectedHosts, file, dataDirectory] = [
    [...acknowledgedHosts],
    join(createTempDirectory(), "backup"),
    createTempDirectory(),
  ];
  expect((await runAdmin(server, "backup", file)).stderr).toBe("");
  isSubmitting = false;
  await submissionLoop;
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await runAdmin(server, "backup", file)).stderr).toMatch(/exists/);
  expect((await runAdmin(server, "backup", `${file}-missing/backup`)).stderr).toMatch(/directory does not exist/);

  const runRestore = () => runIsto(["admin", "restore", file, "--data", dataDirectory, ...restoreArgs]);
  expect((await runRestore()).stderr).toBe("");
  expect((await runRestore()).stderr).toMatch(/already \w+ a registry/);
  const restoredServer = await startRegistryApp(testNetwork, restoreArgs, { dataDirectory });
  expect([await restoredServer.getHosts(), await getPinnedKeys(restoredServer)]).toEqual([
    expect.arrayContaining(expectedHosts),
    await getPinnedKeys(server),
  ]);
  await restoredServer.stop();
}

describe("a backup", () => {
  it("taken under load restores every host and the keys", async () => {
    const server = await startRegistryApp(testNetwork);
    onTestFinished(server.stop);
    await expectCompleteBackup(server, "load");
  });

  it("is restored with its callers suspended, and the restore is printed and audited", async () => {
    const server = await startRegistryApp(testNetwork);
    onTestFinished(server.stop);
    const { token } = (await server.callAdmin("add-caller", ["partner"])).body;
    const [file, dataDirectory, startedAt] = [join(createTempDirectory(), "backup"), createTempDirectory(), Date.now()];
    await server.callAdmin("backup", [file]);

    const { stdout } = await runIsto(["admin", "restore", file, "--data", dataDirectory]);
    const [, backupTime] = /backup from (\S+Z)/.exec(stdout);
    expect(Date.parse(backupTime)).toBeGreaterThanOrEqual(startedAt);
    expect(stdout).toMatch(/blocked.*Suspended callers: 1.*revocations.*resume-callers.*rotated/s);
    const restoredServer = await startRegistryApp(testNetwork, [], { dataDirectory });
    onTestFinished(restoredServer.stop);
    expect((await restoredServer.callAdmin("trail")).body.trail).toContainEqual(
      expect.objectContaining({ action: "restore", subject: file, reason: expect.stringContaining(backupTime) }),
    );
    const params = { name: "get_principal", arguments: {} };
    const getStatusWithKey = async () => {
      const { statusCode } = await restoredServer.fastify.inject({
        method: "POST",
        url: ADCP_PATH,
        headers: { authorization: `Bearer ${token}`, accept: "application/json, text/event-stream" },
        payload: { jsonrpc: "2.0", id: 1, method: "tools/call", params },
      });
      return statusCode;
    };
    expect(await getStatusWithKey()).toBe(401);
    await restoredServer.callAdmin("resume-callers");
    expect(await getStatusWithKey()).toBe(200);
  });

  it.each(["", "some other file"])("is rejected if the file contains %j", async (content) => {
    expect(await runIsto(["admin", "restore", writeTempFile(content), "--data", createTempDirectory()])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/is empty|not a database/),
    });
  });
});

describeWith({ PostgreSQL: initdb }, "PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  it("receives a SQLite store through move, and can be backed up and restored", async () => {
    const [sqliteServer, database] = [await startRegistryApp(testNetwork), await postgres.createDatabase()];
    await submitHolder("moving.example", sqliteServer);
    await runAdmin(sqliteServer, "remove", "excluded.example");
    const [entries, key] = [(await sqliteServer.getRegistry()).entries, await getPinnedKeys(sqliteServer)];
    expect((await runAdmin(sqliteServer, "move", "--database", database)).stderr).toContain("already using");
    await sqliteServer.stop();
    expect((await runAdmin(sqliteServer, "move", "--database", database)).stderr).toBe("");
    await expect(startRegistryApp(testNetwork, [], { dataDirectory: sqliteServer.dataDirectory })).rejects.toThrow(
      "has moved to PostgreSQL",
    );

    const postgresServer = await startRegistryApp(testNetwork, ["--database", database]);
    expect([
      (await postgresServer.getRegistry()).entries,
      await getPinnedKeys(postgresServer),
      (await submitHolder("excluded.example", postgresServer)).status,
    ]).toEqual([entries, key, 403]);
    await expectCompleteBackup(postgresServer, "shared", ["--database", await postgres.createDatabase()]);
    await postgresServer.stop();
  });
});
