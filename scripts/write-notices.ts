import { execSync } from "node:child_process";
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Metafile } from "esbuild";

const LICENSE_FILE_NAME = /^(licen[cs]e|copying|notice)\b/i;
const LICENSE_SECTION = /^#+ *licen[cs]e\b.*/ims;
const SEPARATOR = "=".repeat(80);

/** Writes the license of each package that has code in the bundles that `metafiles` describe. */
export async function writeNotices(metafiles: Metafile[], outputDirectory: string): Promise<void> {
  const notices = new Set(await Promise.all(listBundledPackageDirectories(metafiles).map(formatNotice)));
  const heading = "This software includes the following packages, each under its own licence.\n";
  await writeFile(join(outputDirectory, "THIRD-PARTY-NOTICES.txt"), [heading, ...[...notices].sort()].join("\n"));
}

/** Writes our license, the third-party notices and a CycloneDX SBOM for an artifact that has no node_modules. */
export async function writeLegalFiles(metafiles: Metafile[], outputDirectory: string): Promise<void> {
  await copyFile("LICENSE", join(outputDirectory, "LICENSE"));
  await writeNotices(metafiles, outputDirectory);
  const sbom = execSync("npm sbom --sbom-format cyclonedx --omit dev --package-lock-only", { maxBuffer: 2 ** 26 });
  await writeFile(join(outputDirectory, "sbom.cdx.json"), sbom);
}

function listBundledPackageDirectories(metafiles: Metafile[]): string[] {
  const directories = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([path, { bytesInOutput }]) => bytesInOutput > 0 && !path.startsWith("(disabled)"))
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(directories)];
}

async function formatNotice(directory: string): Promise<string> {
  const { name, version, license, author } = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  const texts = await readMatchingFiles(directory, LICENSE_FILE_NAME);
  if (texts.length === 0) {
    if (!license) throw new Error(`Cannot bundle ${name}: it has no licence file and no "license" field.`);
    // Some packages have the license text only in their README.
    for (const readme of await readMatchingFiles(directory, /^readme\b/i)) {
      texts.push(...(LICENSE_SECTION.exec(readme) ?? []));
    }
    texts.push(`${author ? `By ${author.name ?? author}. ` : ""}Its licence: https://spdx.org/licenses/${license}`);
  }
  return `${SEPARATOR}\n${name} ${version}${license ? ` (${license})` : ""}\n${SEPARATOR}\n\n${texts.join("\n\n")}\n`;
}

async function readMatchingFiles(directory: string, namePattern: RegExp): Promise<string[]> {
  const names = (await readdir(directory)).filter((name) => namePattern.test(name)).sort();
  return Promise.all(names.map(async (name) => (await readFile(join(directory, name), "utf8")).trim()));
}
