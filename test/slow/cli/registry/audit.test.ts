import { afterAll, describe, expect, it } from "vitest";
import { runIsto } from "../../../support/cli.ts";
import { DISCREPANCIES, startTamperedUpstream } from "../../../support/mirror/discrepancies.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const { upstream, trueEntries } = await startTamperedUpstream(testNetwork);
const runAudit = (...args) => runIsto(["audit", ...args], { env: testNetwork.env });

describe("isto audit", () => {
  it("computes a mirror's verdicts with no grace period, and exits 1", async () => {
    const { code, stdout } = await runAudit(upstream.url, "--json");
    const expectedHosts = Object.entries(DISCREPANCIES).map(([name, { verdict }]) => ({
      id: `${name}.example`,
      verdict,
    }));
    expect(code).toBe(1);
    expect(JSON.parse(stdout).hosts).toMatchObject(expectedHosts.sort((a, b) => (a.id < b.id ? -1 : 1)));
  });

  it("prints a table without upstream's control characters", async () => {
    const { stdout } = await runAudit(upstream.url);
    expect(stdout).toMatch(/^countries\.example +differs +servers.*listed as \["AT"\], found \["SK","CZ"\]$/m);
    expect(stdout).toContain("2 of 12 hosts confirmed.");
    expect(stdout).not.toContain("\u001b");
  });

  it("exits 0 for an accurate list, 2 for an invalid URL and 3 for an unavailable list", async () => {
    const { url } = await testNetwork.startMockRegistry(() => [trueEntries.honest]);
    const urls = [url, "ftp://list.example", new URL("absent.json", url).href];
    const results = await Promise.all(urls.map((registryUrl) => runAudit(registryUrl)));
    expect(results.map(({ code }) => code)).toEqual([0, 2, 3]);
  });
});
