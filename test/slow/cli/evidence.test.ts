import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { createTempDirectory, runIsto } from "../../support/cli.ts";
import { startMockUpstream } from "../../support/mirror/mock-upstream.ts";
import { startWitness, withOperatorName } from "../../support/mirror/witness-fixture.ts";
import { startTestNetwork } from "../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("exports the finding about an unsigned upstream, and verifies it offline", async () => {
  const holder = testNetwork.addHolder("evidence.example");
  const upstream = await startMockUpstream(testNetwork, () => [withOperatorName(holder.buildEntry(), "Impostor")]);
  const mirror = await startWitness(testNetwork, upstream.url);
  await expect.poll(() => mirror.getVerdict(holder.host)).toMatchObject({ verdict: "differs" });
  const file = join(createTempDirectory(), "evidence.json");
  const exportHost = (host) => runIsto(["evidence", host, "--registry", mirror.url, "--out", file]);
  expect(await exportHost("other.example")).toMatchObject({ code: 1, stderr: expect.stringContaining("no finding") });
  expect(await exportHost(holder.host)).toMatchObject({ code: 0, stdout: expect.stringContaining(mirror.witnessKey) });
  const logKey = (await runIsto(["admin", "log-key", "--data", mirror.dataDirectory])).stdout.trim();
  await mirror.stop();

  const { code, stdout } = await runIsto(["verify", file, "--key", logKey]);
  expect(stdout).toMatch(/Signed by upstream:\s+Nothing.*Attested only by the mirror:.*listed as "Impostor"/s);
  expect(code).toBe(0);
  writeFileSync(file, readFileSync(file, "utf8").replace("Impostor", "Other"));
  expect(await runIsto(["verify", file, "--key", logKey])).toMatchObject({ code: 1, stdout: "" });
});
