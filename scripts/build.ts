import { execFileSync } from "node:child_process";
import { rm } from "node:fs/promises";
import { buildCode } from "./build-code.ts";
import { writeNotices } from "./write-notices.ts";

await rm("dist", { recursive: true, force: true });
await writeNotices(await buildCode(), "dist");
// The manifest imports the proxy's tool definitions, which import the schemas that buildCode has just compiled.
const { buildMcpb } = await import("./build-mcpb.ts");
await buildMcpb();
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"], {
  stdio: "inherit",
});
