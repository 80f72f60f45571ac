import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "./prerequisites.ts";

/** The text of each fenced block in this language on a page such as `docs/connect.md`. There is at least one. */
export function readCodeBlocks(page, language) {
  const fences = readFileSync(join(repositoryRoot, page), "utf8").matchAll(/^```(\w*)\r?\n(.*?)^```/gms);
  const blocks = [...fences].filter((fence) => fence[1] === language).map((fence) => fence[2]);
  if (blocks.length === 0) throw new Error(`${page} has no ${language} block`);
  return blocks;
}
