import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, it } from "vitest";

export const repositoryRoot = join(import.meta.dirname, "../..");

const getPathIfExists = (path) => (existsSync(path) ? path : undefined);

/** The full path of the first of these programs that is on `PATH`. */
export function findProgram(...names) {
  const directories = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => directories.map((directory) => join(directory, name))).find(getPathIfExists);
}

/** A program or package that `.ci/run` installs only for tests, by its path inside `.ci/tools`. */
export const findToolPath = (path) => getPathIfExists(join(repositoryRoot, ".ci/tools", path));

/** Third-party schemas and test vectors, which are stored next to the checkout. */
export const findSharedPath = (path) => getPathIfExists(join(repositoryRoot, "../shared", path));

/** Defines a suite that is skipped with a message if a value in `prerequisites` is missing, or fails if CI=true. */
export function describeWith(prerequisites, name, suite) {
  const missingNames = Object.keys(prerequisites).filter((key) => !prerequisites[key]);
  if (missingNames.length === 0) return describe(name, suite);
  const reason = `${name}: needs ${missingNames.join(" and ")}`;
  if (process.env.CI === "true") {
    return it(reason, () => {
      throw new Error(`${reason}, which CI must provide`);
    });
  }
  process.stderr.write(`Skipped ${reason}\n`);
  return it.skip(reason);
}
