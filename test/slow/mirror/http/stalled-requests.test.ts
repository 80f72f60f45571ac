import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { KB, MB } from "../../../../schemas/rules/limits.ts";
import { startStalledPost } from "../../../support/mirror/stalled-post.ts";
import { startRegistryServer } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

it.runIf(process.platform === "linux").each([
  ["/registry/v0/submit", MB],
  ["/registry/v0/submit", 8 * KB],
  ["/mcp", 32 * KB],
  ["/adcp/mcp", MB],
  ["/unknown", MB],
])(
  "1,000 clients that stall at %s one byte short of %i are disconnected, in under 300 MB",
  async (path, declaredBytes) => {
    const testNetwork = await startTestNetwork();
    const server = await startRegistryServer(testNetwork);
    onTestFinished(() => Promise.all([server.stop(), testNetwork.close()]));

    const responses = [];
    while (responses.length < 1000) {
      responses.push(
        (await startStalledPost(server.port, path, { declaredBytes, sentBytes: declaredBytes - 1 })).response,
      );
    }
    expect((await server.submit(testNetwork.addHolder("cars.example").host)).status).toBe(200);
    await Promise.all(responses);
    const [, peakKilobytes] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, "utf8"));
    expect(peakKilobytes * KB).toBeLessThan(300 * MB);
  },
  120_000,
);
