import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { expect, it } from "vitest";
import { cliPath, createTempDirectory } from "../../../support/cli.ts";
import { readCodeBlocks } from "../../../support/code-blocks.ts";
import { answerPrompt, getPendingPrompts } from "../../../support/desktop/client.ts";
import { startDesktopEnvironment } from "../../../support/desktop/environment.ts";
import { repositoryRoot } from "../../../support/prerequisites.ts";
import { connectOverStdio, REVISIONS, selectOption } from "../../../support/resolver/proxy/agent-app.ts";
import { startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";
import { runWishLifecycle } from "../../../support/resolver/proxy/wish-lifecycle.ts";

const runFile = promisify(execFile);

it.each(REVISIONS)("a wish's lifecycle runs with the official client in revision %s", async (revision) => {
  const fixture = await startProxyFixture();
  const apps = [];
  await runWishLifecycle(fixture, async () => {
    apps.unshift(await connectOverStdio(fixture, { revision, answerForm: selectOption("Beta") }));
    return apps[0].call;
  });
  expect(apps.map((app) => app.getStderr())).toEqual(["", ""]);
});

it("the unpacked bundle ignores its arguments, runs a wish's lifecycle, and asks in a browser if there is no form", async () => {
  const runMcpb = (...args) =>
    runFile(process.execPath, [join(repositoryRoot, "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js"), ...args]);
  const [file, directory] = [join(createTempDirectory(), "isto.mcpb"), createTempDirectory()];
  await runFile(process.execPath, ["--import", "tsx", "scripts/bundle.ts", file], { cwd: repositoryRoot });
  await runMcpb("unpack", file, directory);
  await runMcpb("validate", join(directory, "manifest.json"));
  const files = readdirSync(directory, { recursive: true });
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "THIRD-PARTY-NOTICES.txt"]));
  expect(files.filter((name) => /\.(node|wasm)$|node_modules/.test(name))).toEqual([]);

  const manifest = JSON.parse(readFileSync(join(directory, "manifest.json"), "utf8"));
  const { args } = await getMcpConfigForManifest({ manifest, extensionPath: directory, pathSeparator: "/" });
  const fixture = await startProxyFixture();
  await runWishLifecycle(fixture, async () => {
    const app = await connectOverStdio(fixture, {
      args: [...args, "--type=utility", "serve"],
      answerForm: selectOption("Beta"),
    });
    expect((await app.client.listTools()).tools.map(({ name }) => name)).toEqual(
      manifest.tools.map(({ name }) => name),
    );
    return app.call;
  });

  const environment = await startDesktopEnvironment();
  const result = (await connectOverStdio(environment, { args })).publish();
  await expect.poll(environment.getOpenedUrls).toHaveLength(1);
  const { url } = await fetch(environment.getOpenedUrls()[0]);
  await expect.poll(() => getPendingPrompts(url)).toHaveLength(1);
  const [{ id }] = await getPendingPrompts(url);
  await answerPrompt(url, id, { url: environment.holders[1].url });
  expect(await result).toMatchObject({ outcome: "published" });
  expect(environment.getPublishedStatements()).toEqual([[], [WISH_ARGUMENTS.statement], []]);
});

it("the configuration and the call in docs/proxy.md work", async () => {
  const [settings, call] = readCodeBlocks("docs/proxy.md", "json").map((block) => JSON.parse(block));
  const fixture = await startProxyFixture();
  const [, ...args] = settings.mcpServers.isto.args;
  const app = await connectOverStdio(fixture, { args: [cliPath, ...args], answerForm: selectOption("Alfa") });
  expect(await app.call(call.name, call.arguments)).toMatchObject({ outcome: "published" });
});
