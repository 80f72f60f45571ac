import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { withStore } from "../../../../mirror/db/open.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { startMockWitness } from "../../../support/mirror/log/mock-witness.ts";
import { queueVerdicts } from "../../../support/mirror/log/queue-verdicts.ts";
import { describeWith, findProgram, repositoryRoot } from "../../../support/prerequisites.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const GOPATH = "/usr/share/gocode";
const go = findProgram("go");
const runProgram = promisify(execFile);

describeWith({ go, "golang.org/x/mod": existsSync(`${GOPATH}/src/golang.org/x/mod`) }, "Go's sumdb packages", () => {
  it("verify a live log's checkpoint and proofs beyond 65,536 leaves", { timeout: 220_000 }, async () => {
    const verifierPath = join(createTempDirectory(), "verify_log");
    const env = { GOPATH, GO111MODULE: "off", CGO_ENABLED: "0", GOCACHE: join(tmpdir(), "isto-go-cache") };
    await runProgram(go, ["build", "-o", verifierPath, join(repositoryRoot, "test/fixtures/go/verify_log.go")], {
      env,
    });
    const testNetwork = await startTestNetwork();
    onTestFinished(testNetwork.close);
    const { args } = await startMockWitness(testNetwork, "witness.example");
    const firstRun = await startRegistryApp(testNetwork, args);
    await firstRun.submit(testNetwork.addHolder("first.example").host);
    const oldCheckpoint = await (await firstRun.get("/log/checkpoint")).text();
    await firstRun.stop();

    await withStore({ dataDirectory: firstRun.dataDirectory }, ({ db }) => queueVerdicts(db, 66_000));
    const registry = await startRegistryApp(testNetwork, args, { dataDirectory: firstRun.dataDirectory });
    onTestFinished(registry.stop);
    await registry.submit(testNetwork.addHolder("second.example").host);
    await expect.poll(async () => (await registry.get("/log/checkpoint")).text()).toContain("— witness.example");
    const { logKey } = (await registry.callAdmin("log-key")).body;
    const verifyLog = (checkpoint) => runProgram(verifierPath, [registry.url, logKey, checkpoint], { env: {} });
    expect((await verifyLog(oldCheckpoint)).stdout).toBe("3 66006\n");
    await expect(verifyLog(oldCheckpoint.replace("\n3\n", "\n2\n"))).rejects.toThrow("invalid signature");
  });
});
