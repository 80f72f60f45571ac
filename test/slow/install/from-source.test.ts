import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { VERSION } from "../../../schemas/rules/version.ts";
import { chromium, launchBrowser, openPage } from "../../support/browser.ts";
import { createTempDirectory } from "../../support/cli.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import {
  defineInstallationTests,
  INSTALL_TIMEOUT_MS,
  installPrerequisites,
} from "../../support/install/installation-suite.ts";
import { createMinimalEnvironment } from "../../support/install/minimal-environment.ts";
import { describeWith, repositoryRoot } from "../../support/prerequisites.ts";
import { startTestNetwork } from "../../support/test-network.ts";

/** Copies the working tree's source files under `paths`, so that a build does not touch this checkout's dist/. */
function copySource(paths = []) {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths];
  const directory = createTempDirectory();
  for (const file of execFileSync("git", args, { cwd: repositoryRoot, encoding: "utf8" }).split("\0")) {
    if (file && existsSync(join(repositoryRoot, file))) cpSync(join(repositoryRoot, file), join(directory, file));
  }
  return directory;
}

describeWith(installPrerequisites, "docs/installing.md", () => {
  it("installs the command from only the files of the Docker context, and bundles the desktop app", {
    timeout: INSTALL_TIMEOUT_MS,
  }, async () => {
    const testNetwork = await startTestNetwork();
    onTestFinished(testNetwork.close);
    const electronDownloads = [];
    const electronMirror = await testNetwork.serveHttp(({ url }, response) => {
      electronDownloads.push(url);
      response.writeHead(404).end();
    });
    const { runScript } = createMinimalEnvironment({ ELECTRON_MIRROR: `${electronMirror}/` });
    const dockerignore = readFileSync(join(repositoryRoot, "deploy/Dockerfile.dockerignore"), "utf8");
    const directory = copySource(dockerignore.match(/(?<=^!).+/gm));

    const output = await runScript(directory, readCodeBlocks("docs/installing.md", "sh")[0]);
    expect(output.trim().split("\n").at(-1)).toBe(VERSION);
    expect(electronDownloads).toEqual([]);

    await runScript(directory, "npm run bundle:desktop");
    const appDirectory = createTempDirectory();
    cpSync(join(directory, "release/app"), appDirectory, { recursive: true });
    expect(readdirSync(appDirectory)).toEqual(expect.arrayContaining(["THIRD-PARTY-NOTICES.txt", "sbom.cdx.json"]));
    expect(await runScript(appDirectory, "node cli.js connect cursor --print")).toContain(appDirectory);
  });
});

describeWith({ ...installPrerequisites, chromium }, "a git URL, installed outside the checkout", () => {
  const installation = defineInstallationTests(async (environment) => {
    const directory = copySource();
    const commit = "git -c user.name=test -c user.email=test@test.example -c commit.gpgsign=false commit -qm source";
    await environment.runScript(directory, `git init -q; git add -A; ${commit}`);
    return `git+file://${directory}`;
  });
  const startIsto = (args, pattern) =>
    installation.environment.startAndWaitForOutput(installation.directory, [installation.istoPath, ...args], pattern);

  it("runs the sandbox, whose registries use SQLite", { timeout: 180_000 }, async () => {
    const [, mirrorUrl] = await startIsto(["sandbox"], /mirror +(http\S+).*The sandbox is running/is);
    const { entries } = await (await fetch(new URL("/registry.json", mirrorUrl))).json();
    expect(entries.map(({ id }) => id)).toContain("www.autopriklad.example");
  });

  it("serves the desktop UI", async () => {
    const [url] = await startIsto(["desktop", "--no-open"], /http:\/\/127\.0\.0\.1:\S+(?=\n)/);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await openPage(browser, url, { locale: "en" });
    await page.getByRole("navigation").getByText("My requests").waitFor();
    expect(page.errors).toEqual([]);
  });
});
