import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { unpackExtension } from "@anthropic-ai/mcpb";
import { expect, it } from "vitest";
import { createTempDirectory } from "../../support/cli.ts";
import { answerPrompt, waitForPrompts } from "../../support/desktop/client.ts";
import { STATEMENT, startDesktopEnvironment } from "../../support/desktop/environment.ts";
import { repositoryRoot } from "../../support/prerequisites.ts";

it("serves the UI from the unpacked .mcpb bundle", async () => {
  const [mcpbPath, outputDir] = [join(createTempDirectory(), "isto.mcpb"), createTempDirectory()];
  await promisify(execFile)(process.execPath, ["--import", "tsx", "scripts/bundle.ts", mcpbPath], {
    cwd: repositoryRoot,
  });
  await unpackExtension({ mcpbPath, outputDir, silent: true });
  const { server } = JSON.parse(readFileSync(join(outputDir, "manifest.json"), "utf8"));
  const environment = await startDesktopEnvironment();
  const result = (await environment.spawnProxy({ args: [join(outputDir, server.entry_point)] })).publish();
  await expect.poll(environment.getOpenedUrls).toHaveLength(1);
  const { url } = await fetch(environment.getOpenedUrls()[0]);
  expect(await (await fetch(`${url}app.js`)).text()).toContain("Just this time");
  const [{ id }] = await waitForPrompts(url);
  await answerPrompt(url, id, { url: environment.holders[1].url });
  await result;
  expect(environment.getPublishedStatements()).toEqual([[], [STATEMENT], []]);
});
