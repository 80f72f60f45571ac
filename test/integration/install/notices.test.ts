import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { writeNotices } from "../../../scripts/write-notices.ts";
import { createTempDirectory } from "../../support/cli.ts";

async function generateNotices(files, bundledBytesByPath) {
  const directory = createTempDirectory();
  const getPackagePath = (name) => `${directory}/node_modules/${name}`;
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(getPackagePath(name)), { recursive: true });
    writeFileSync(getPackagePath(name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const inputs = Object.entries(bundledBytesByPath).map(([name, bytesInOutput]) => [
    getPackagePath(name),
    { bytesInOutput },
  ]);
  const metafile = {
    outputs: { "cli.js": { inputs: Object.fromEntries([...inputs, ["cli.ts", { bytesInOutput: 1 }]]) } },
  };
  await writeNotices([metafile, metafile], directory);
  return readFileSync(join(directory, "THIRD-PARTY-NOTICES.txt"), "utf8");
}

it("writes each bundled package's licence and notice once, including nested and scoped packages", async () => {
  const notices = await generateNotices(
    {
      "a/package.json": { name: "a", version: "1.0.0", license: "Apache-2.0" },
      "a/LICENSE.txt": "terms of a",
      "a/node_modules/@s/b/README.md": "# b\nusage\n## License\nterms of b\n",
      "a/NOTICE": "notice of a",
      "a/node_modules/@s/b/package.json": { name: "@s/b", version: "2.0.0", license: "MIT", author: { name: "B Ltd" } },
    },
    { "a/x.js": 1, "a/y.js": 1, "a/node_modules/@s/b/lib/z.js": 1, "tree-shaken/x.js": 0 },
  );
  expect(
    notices
      .split("\n")
      .filter((line) => /^[^=]/.test(line))
      .slice(1),
  ).toEqual([
    "@s/b 2.0.0 (MIT)",
    "## License",
    "terms of b",
    "By B Ltd. Its licence: https://spdx.org/licenses/MIT",
    "a 1.0.0 (Apache-2.0)",
    "terms of a",
    "notice of a",
  ]);
});

it("rejects a package with no licence", async () => {
  await expect(generateNotices({ "a/package.json": { name: "a" } }, { "a/x.js": 1 })).rejects.toThrow(
    "Cannot bundle a: it has no licence",
  );
});
