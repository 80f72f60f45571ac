import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, it } from "vitest";
import { MB } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { PUBLIC_URL_ARGUMENTS, startAdcpRegistry } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../support/mirror/adcp/caller-client.ts";
import { serveMockS3 } from "../../../support/mirror/adcp/mock-s3.ts";
import { officialSchemas, readOfficialSchemas } from "../../../support/mirror/adcp/official-schemas.ts";
import { describeWith, findSharedPath, findToolPath } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const sdk = findToolPath("node_modules/@adcp/sdk");
const storyboards = findSharedPath("adcp/vectors/storyboards");
const RUNNER_SCRIPT = `
  const { loadStoryboardFile, runStoryboard } = require("@adcp/sdk/testing");
  const [url, options, ...files] = process.argv.slice(1);
  (async () => {
    const results = [];
    for (const file of files) results.push(await runStoryboard(url, loadStoryboardFile(file), JSON.parse(options)));
    process.stdout.write("\\n" + JSON.stringify(results), () => process.exit());
  })();`;

function writeSchemaRoot() {
  const schemaRoot = createTempDirectory();
  for (const { path, schema } of readOfficialSchemas().filter(({ path }) => !path.includes("brand"))) {
    mkdirSync(dirname(join(schemaRoot, path)), { recursive: true });
    writeFileSync(join(schemaRoot, path), JSON.stringify(schema));
  }
  return schemaRoot;
}

describeWith({ sdk, storyboards, officialSchemas }, "@adcp/sdk's storyboard runner", () => {
  let principalSteps;
  let notificationSteps;

  beforeAll(async () => {
    const testNetwork = await startTestNetwork();
    const registry = await startAdcpRegistry(testNetwork, [
      ...PUBLIC_URL_ARGUMENTS,
      ...(await serveMockS3(testNetwork)).args,
    ]);
    const { token } = await addCaller(registry);
    const options = {
      protocol: "mcp",
      allow_http: true,
      auth: { type: "bearer", token },
      adcpVersion: "3.2.0-beta.10",
      schemaRoot: writeSchemaRoot(),
    };
    const files = ["principal.yaml", "agent-notification-configs.yaml"].map((name) => join(storyboards, name));
    const args = ["-e", RUNNER_SCRIPT, `${registry.url}/adcp/mcp`, JSON.stringify(options), ...files];
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      cwd: findToolPath("."),
      maxBuffer: 16 * MB,
    }).finally(() => registry.stop().then(testNetwork.close));
    const results = JSON.parse(stdout.split("\n").at(-1));
    [principalSteps, notificationSteps] = results.map(({ phases }) => phases.flatMap(({ steps }) => steps));
  });

  it("passes all 8 steps of principal.yaml", () => {
    expect(principalSteps.filter(({ passed, skipped }) => !passed || skipped)).toEqual([]);
    expect(principalSteps).toHaveLength(8);
  });

  // The storyboard predates sync_principal. The 3.2 schema requires that value from an agent that supports it.
  it("passes agent-notification-configs.yaml, except for its check of registration_task", () => {
    const outcomes = notificationSteps.map(({ passed, skipped = false, validations }) => ({
      passed,
      skipped,
      failedPaths: validations.filter((validation) => !validation.passed).map(({ path }) => path),
    }));
    expect(outcomes).toEqual([
      { passed: false, skipped: false, failedPaths: ["adcp.capability_changes.notifications.registration_task"] },
      { passed: true, skipped: false, failedPaths: [] },
      { passed: true, skipped: false, failedPaths: [] },
    ]);
  });
});
