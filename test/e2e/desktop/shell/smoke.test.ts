import { join } from "node:path";
import { _electron } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { formatFlagsSwitch } from "../../../../desktop/shell/flags-switch.ts";
import { findElectronBinary } from "../../../../desktop/shell/launch-shell.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { repositoryRoot } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const TEST_NAME = "the shell in Electron shows the app, and denies navigation and new windows";
const executablePath = findElectronBinary(import.meta.url);
// Unlike other prerequisites, this one may be missing in CI too: the binary comes from outside the package registry.
if (!executablePath) process.stderr.write(`Skipped ${TEST_NAME}: needs Electron's binary (npx install-electron)\n`);

it.runIf(executablePath)(TEST_NAME, async () => {
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  const flags = { home: createTempDirectory(), registry: [(await testNetwork.startMockRegistry(() => [])).url] };
  const shell = await _electron.launch({
    executablePath,
    args: [join(repositoryRoot, "dist/shell"), formatFlagsSwitch(flags)],
  });
  onTestFinished(() => shell.close());
  const page = await shell.firstWindow();
  await page.getByRole("navigation").waitFor();
  expect(await page.evaluate("[typeof require, typeof process]")).toEqual(["undefined", "undefined"]);

  await shell.evaluate(({ shell }) => {
    globalThis.openedUrls = [];
    shell.openExternal = async (url) => void globalThis.openedUrls.push(url);
  });
  const pageUrl = page.url();
  await page.evaluate('location.href = "/elsewhere"; open("http://holder.example/"); open("https://holder.example/")');
  await expect.poll(() => shell.evaluate(() => globalThis.openedUrls)).toEqual(["https://holder.example/"]);
  expect(shell.windows().map((window) => window.url())).toEqual([pageUrl]);
});
