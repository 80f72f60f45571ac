import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";

// `npm run bench -- proxy find` runs only those; each benchmark has a process of its own.
const allNames = readdirSync(import.meta.dirname).flatMap((file) => file.match(/^(.*)\.bench\.ts$/)?.[1] ?? []);
const selectedNames = process.argv.slice(2);
const unknownNames = selectedNames.filter((name) => !allNames.includes(name));
if (unknownNames.length > 0) {
  console.error(`Unknown benchmark: ${unknownNames.join(", ")}. Available: ${allNames.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB\n`);
console.log("| Operation | isto | Baseline | Its cost | Ratio | Goal |\n|---|---|---|---|---|---|");
for (const name of selectedNames.length > 0 ? selectedNames : allNames) {
  const file = join(import.meta.dirname, `${name}.bench.ts`);
  const { status } = spawnSync(process.execPath, [...process.execArgv, file], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
