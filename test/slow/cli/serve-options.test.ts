import { devNull } from "node:os";
import { describe, expect, it, onTestFinished } from "vitest";
import { serveOnLoopback } from "../../../sandbox/loopback.ts";
import { createTempDirectory, runIsto } from "../../support/cli.ts";

describe("isto serve", () => {
  it.each([
    [["--check-interval", "6"], "with its unit"],
    [["--grace", "10ms"], "from 1s"],
    [["--port", "70000"], "0 to 65535"],
    [["--public-url", "list.example"], "--public-url takes"],
    [["--trust-proxy", "nginx"], "--trust-proxy takes"],
    [["--trust-proxy", "10.1/16"], "--trust-proxy takes"],
    [["--allow-network", "10.0.0.0/99"], "10.0.0.0/99"],
    [["--upstream", "http://list.example/"], "use HTTPS"],
    [["--peer", "https://list.example/"], "--upstream too"],
    [["--database", "mysql://user:hunter2@db"], "postgres://"],
    [["--terms-file", "absent.txt"], "absent.txt"],
    [["--terms-file", devNull], "is empty"],
  ])("refuses %j with the cause", async (args, expectedText) => {
    const { code, stderr } = await runIsto([
      "serve",
      "--port",
      "0",
      "--data",
      createTempDirectory(),
      "--mcp-registry",
      "off",
      ...args,
    ]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(expectedText)]);
    expect(stderr).not.toMatch(/\n\s+at |hunter2/);
  });

  it("takes flags from the environment, and names a port that is in use", async () => {
    const listener = await serveOnLoopback(() => {});
    onTestFinished(listener.close);
    const { port } = new URL(listener.url);
    const { code, stderr } = await runIsto(["serve"], {
      env: { ISTO_PORT: port, ISTO_DATA: createTempDirectory(), ISTO_MCP_REGISTRY: "off" },
    });
    expect([code, stderr]).toEqual([2, expect.stringContaining(`port ${port}: the port is in use`)]);
  });
});
