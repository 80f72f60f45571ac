import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { runIsto } from "../../../support/cli.ts";
import { describeWith, findProgram, repositoryRoot } from "../../../support/prerequisites.ts";
import { connectOverHttp, selectOption } from "../../../support/resolver/proxy/agent-app.ts";
import {
  getHostHeaders,
  HOST_TOKEN,
  postToolCall,
  spawnHttpProxy,
} from "../../../support/resolver/proxy/http-proxy.ts";
import { deferAnswers, startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

it("listens on loopback, finishes its send after SIGTERM, and logs no wish, code or person", async () => {
  const fixture = await startProxyFixture();
  const proxy = await spawnHttpProxy(fixture);
  expect(proxy.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  expect((await fetch(new URL("/healthz", proxy.url))).status).toBe(200);
  const releaseAnswers = deferAnswers(fixture.alfaHolder);
  const app = await connectOverHttp(proxy.url, {
    headers: getHostHeaders("person-1"),
    answerForm: selectOption("Alfa"),
  });
  const result = app.publish();
  await expect.poll(() => fixture.alfaHolder.getToolCalls()).toHaveLength(1);
  const completion = proxy.stop();
  await proxy.waitForOutput(/stopping/);
  releaseAnswers();

  const { intentCode } = await result;
  const { code, stdout, stderr } = await completion;
  expect([code, stderr]).toEqual([0, ""]);
  for (const secret of [intentCode, "Octavia", "person-1", HOST_TOKEN]) expect(stdout).not.toContain(secret);
  expect(await fixture.openResolver().listIntents({ person: "person-1" })).toMatchObject([{ intentCode }]);
});

it("deletes a closed wish after --retention, and keeps an open one", async () => {
  const fixture = await startProxyFixture();
  const [resolver, scope] = [fixture.openResolver(), { person: "ana" }];
  const { holders } = await resolver.find(WISH_ARGUMENTS);
  const [closedRecord, openRecord] = await resolver.sendToHolders(
    holders,
    WISH_ARGUMENTS,
    { statement: "kombi" },
    scope,
  );
  await resolver.withdraw(closedRecord.intentCode, scope);
  const proxy = await spawnHttpProxy(fixture, ["--retention", "1s"]);
  await proxy.waitForOutput(/deleted closed wishes/).finally(proxy.stop);
  expect(await resolver.listIntents(scope)).toMatchObject([{ intentCode: openRecord.intentCode }]);
});

it("logs the cause of a database error, and does not return it to the client", async () => {
  const fixture = await startProxyFixture();
  // An HTTP server is not a PostgreSQL server.
  const { host } = new URL(fixture.registry.url);
  const proxy = await spawnHttpProxy(fixture, ["--database", `postgres://isto:password-1@${host}/isto`]);
  const result = await postToolCall(proxy.url, getHostHeaders("ana"), "intent_list_intents").finally(proxy.stop);
  expect(result).toMatchObject({ outcome: "unavailable", message: "The proxy's database is unavailable." });
  expect(proxy.output.stdout).toMatch(/"reason":"The PostgreSQL store failed.*a database query failed/);
  expect(proxy.output.stdout).not.toContain("password-1");
});

it.each([
  [["--http"], "--host-token"],
  [["--host-token", HOST_TOKEN], "requires --http"],
])("isto proxy %j exits with code 2", async (args, expectedText) => {
  expect(await runIsto(["proxy", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(expectedText) });
});

const python = findProgram("python3");

describeWith({ python }, "examples/http_client.py", () => {
  it("shows the form and publishes", async () => {
    const fixture = await startProxyFixture();
    fixture.holders.pop();
    const proxy = await spawnHttpProxy(fixture);
    const args = [
      "examples/http_client.py",
      proxy.url,
      "ana",
      WISH_ARGUMENTS.country,
      WISH_ARGUMENTS.category,
      WISH_ARGUMENTS.statement,
    ];
    const execution = promisify(execFile)(python, args, {
      cwd: repositoryRoot,
      env: { ISTO_HOST_TOKEN: HOST_TOKEN, PYTHONUTF8: "1" },
    });
    execution.child.stdin.end("1\nn\n");
    const { stdout } = await execution.finally(proxy.stop);
    expect(stdout).toContain("1: www.alfa.example");
    expect(stdout).toContain(`"intentCode": "${[...fixture.alfaHolder.intents.keys()][0]}"`);
  });
});
