import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { standaloneOptions } from "../../../scripts/esbuild-options.ts";
import setup from "../../support/global-setup.ts";

/**
 * Generated holders over real TLS, served by another process: they are reached through `proxyUrl` and listed at
 * `registryUrl`. Only processes started after this one trust their certificate.
 */
export async function startFarm(size) {
  const teardown = await setup();
  const outdir = join(process.env.TEST_TEMP_DIRECTORY, "checkers");
  // Bundled as the product is, so that neither side pays for a TypeScript loader.
  const entryPoints = [
    ...["isto", "official", "handshake"].map((name) => join(import.meta.dirname, `check-${name}.ts`)),
    "discovery/check/check-worker.ts",
  ];
  await build({ ...standaloneOptions, entryPoints, entryNames: "[name]", outdir, outExtension: { ".js": ".mjs" } });
  const child = fork(join(import.meta.dirname, "farm-server.ts"), [String(size)]);
  const [{ proxyUrl, registryUrl }] = await once(child, "message");
  return {
    size,
    proxyUrl,
    registryUrl,
    /** Runs `check-NAME.ts` on `holderCount` holders in a fresh process: `{ ms, peakMb }`. */
    async checkAll(name, holderCount = size) {
      const script = join(outdir, `check-${name}.mjs`);
      const { stdout } = await promisify(execFile)(process.execPath, [script, proxyUrl, String(holderCount)]);
      return JSON.parse(stdout);
    },
    /** The longest gap between checks of an honest holder since the last call. `true` makes half of them hostile. */
    async getMaxCheckGapMs(enableHostile = false) {
      child.send(enableHostile);
      return (await once(child, "message"))[0].maxCheckGapMs;
    },
    close() {
      child.disconnect();
      teardown();
    },
  };
}
