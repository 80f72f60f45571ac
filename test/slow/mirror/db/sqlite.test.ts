import { execFileSync } from "node:child_process";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { describeWith, findProgram } from "../../../support/prerequisites.ts";
import { startRegistryServer } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("refuses a data directory while its server is paused, and lets exactly one server acquire its lock after SIGKILL", async () => {
  const server = await startRegistryServer(testNetwork);
  const startOnSameDirectory = () => startRegistryServer(testNetwork, [], { dataDirectory: server.dataDirectory });
  server.child.kill("SIGSTOP");
  await expect(startOnSameDirectory()).rejects.toThrow("Another isto is already using");
  await server.stop("SIGKILL");
  const results = await Promise.allSettled([startOnSameDirectory(), startOnSameDirectory()]);
  const runningServers = results.flatMap(({ value }) => value ?? []);
  expect(runningServers).toHaveLength(1);
  expect(await runningServers[0].stop()).toMatchObject({ code: 0, stderr: "" });
});

describeWith({ prlimit: findProgram("prlimit") }, "a full disk", () => {
  it("causes clear errors while the last list is served, and needs no restart afterwards", async () => {
    const server = await startRegistryServer(testNetwork, ["--check-interval", "1s"]);
    const limitFileSize = (bytes) => execFileSync("prlimit", ["--pid", String(server.child.pid), `--fsize=${bytes}:`]);
    await server.submit(testNetwork.addHolder("before.example").host);
    limitFileSize(1);
    expect(await server.submit(testNetwork.addHolder("during.example").host)).toMatchObject({
      status: 503,
      body: { error: expect.stringContaining("disk") },
    });
    await server.waitForOutput(/checks are paused/);
    expect(await server.getHosts()).toEqual(["before.example"]);
    limitFileSize("unlimited");
    expect((await server.submit("during.example")).status).toBe(200);
    await server.stop("SIGKILL");
    const restarted = await startRegistryServer(testNetwork, [], server);
    onTestFinished(() => restarted.stop());
    expect(await restarted.getHosts()).toEqual(["before.example", "during.example"]);
  });
});
