import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";
import { createTempDirectory } from "../../support/cli.ts";
import { repositoryRoot } from "../../support/prerequisites.ts";

it("docs/reference.md matches the output of npm run reference", () => {
  const generatedPath = join(createTempDirectory(), "reference.md");
  execFileSync(process.execPath, ["--import", "tsx", "scripts/reference.ts", generatedPath], { cwd: repositoryRoot });
  expect(readFileSync(join(repositoryRoot, "docs/reference.md"), "utf8")).toBe(readFileSync(generatedPath, "utf8"));
});

it("every link to a heading has a target", () => {
  const readPage = (page) => readFileSync(join(repositoryRoot, page), "utf8");
  const listAnchors = (page) =>
    readPage(page)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const brokenLinks = globSync(["*.md", "docs/*.md"], { cwd: repositoryRoot }).flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)/g)]
      .filter(([, target, anchor]) => !listAnchors(target ? join(dirname(page), target) : page).includes(anchor))
      .map(([link]) => `${page}: ${link}`),
  );
  expect(brokenLinks).toEqual([]);
});

it("every relative link in the docs has a target", () => {
  const brokenLinks = globSync(["*.md", "docs/*.md"], { cwd: repositoryRoot }).flatMap((page) =>
    [...readFileSync(join(repositoryRoot, page), "utf8").matchAll(/\]\((?!https?:)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(join(repositoryRoot, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(brokenLinks).toEqual([]);
});
