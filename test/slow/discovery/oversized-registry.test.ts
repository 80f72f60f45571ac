import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { KB, MB } from "../../../schemas/rules/limits.ts";
import { createTempDirectory, runIsto } from "../../support/cli.ts";
import { useResolverFixture } from "../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();

it("refuses 30 million entries in a small gzip body with under 400 MB of memory", async () => {
  const body = gzipSync(`{"entries":[${"0,".repeat(30_000_000)}0]}`);
  expect(body.length).toBeLessThan(300 * KB);
  const origin = await fixture.testNetwork.serveHttp((_, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(body),
  );
  const preloadScript = join(createTempDirectory(), "report-memory.cjs");
  writeFileSync(preloadScript, 'process.on("exit", () => console.log(process.resourceUsage().maxRSS));');

  const env = { NODE_OPTIONS: `--require ${preloadScript}` };
  const { code, stdout, stderr } = await runIsto(["find", "SK", "vehicle", "--registry", origin], { env });
  expect([code, stderr]).toEqual([3, expect.stringContaining("past the limit")]);
  expect(Number.parseInt(stdout, 10) * KB).toBeLessThan(400 * MB);
});
