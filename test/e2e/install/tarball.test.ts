import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import project from "../../../package.json" with { type: "json" };
import { createTempDirectory } from "../../support/cli.ts";
import { defineInstallationTests, installPrerequisites } from "../../support/install/installation-suite.ts";
import { describeWith, repositoryRoot } from "../../support/prerequisites.ts";

describeWith(installPrerequisites, "the tarball of the current build, installed outside the checkout", () => {
  defineInstallationTests(async (environment) => {
    // Pack a copy without scripts, because `prepare` would rebuild the dist/ that other tests are running.
    const directory = createTempDirectory();
    for (const path of project.files) cpSync(join(repositoryRoot, path), join(directory, path), { recursive: true });
    writeFileSync(join(directory, "package.json"), JSON.stringify({ ...project, scripts: {} }));
    return join(directory, (await environment.runScript(directory, "npm pack --silent")).trim());
  });
});
