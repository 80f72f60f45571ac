import { exec } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { cliPath, runIsto, startIsto } from "../../../support/cli.ts";
import { connectOverStdio, selectOption } from "../../../support/resolver/proxy/agent-app.ts";
import { deferAnswers, startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

/** Starts a publish without a client library, so that the test sees every byte and the exit code. */
function startRawPublish(fixture) {
  const proxy = startIsto(["proxy"], fixture);
  const sendMessage = (message) => proxy.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "test", version: "1" };
  sendMessage({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: { elicitation: {} }, clientInfo },
  });
  sendMessage({ method: "notifications/initialized" });
  sendMessage({ id: 2, method: "tools/call", params: { name: "intent_publish_intent", arguments: WISH_ARGUMENTS } });
  return proxy;
}

/** Resolves once the holder has received the wish and has not answered. */
async function startInFlightPublish() {
  const fixture = await startProxyFixture();
  const resolver = fixture.openResolver();
  await resolver.prefer(WISH_ARGUMENTS, fixture.alfaHolder.host);
  const releaseAnswers = deferAnswers(fixture.alfaHolder);
  const proxy = startRawPublish(fixture);
  await expect.poll(() => fixture.alfaHolder.getToolCalls()).toHaveLength(1);
  return { ...fixture, resolver, proxy, releaseAnswers };
}

it("lists seven tools with schemas and accurate annotations, without any request", async () => {
  const fixture = await startProxyFixture();
  const { client } = await connectOverStdio(fixture);
  const { tools } = await client.listTools();
  const filterNames = (predicate) => tools.filter(({ annotations }) => predicate(annotations)).map(({ name }) => name);
  expect(tools.filter((tool) => tool.description && tool.outputSchema)).toHaveLength(7);
  expect(filterNames((hints) => !hints.readOnlyHint)).toEqual(["intent_publish_intent", "intent_withdraw_intent"]);
  expect(filterNames((hints) => hints.destructiveHint)).toEqual(["intent_withdraw_intent"]);
  expect(filterNames((hints) => !hints.openWorldHint)).toEqual(["registry_find_holders", "intent_list_intents"]);
  expect(client.getInstructions()).toContain("consentUrl");
  expect(fixture.registry.requests).toEqual([]);
});

it("writes only protocol to stdout, and exits when stdin closes during a prompt", async () => {
  const fixture = await startProxyFixture();
  const proxy = startRawPublish(fixture);
  await proxy.waitForOutput(/elicitation\/create/);
  proxy.child.stdin.end("not JSON\n");
  const { code, stdout, stderr } = await proxy.completion;
  expect([code, stderr, fixture.getHolderRequests()]).toEqual([0, "", []]);
  for (const line of stdout.trimEnd().split("\n")) expect(JSON.parse(line).jsonrpc).toBe("2.0");
});

it("saves an in-flight publish after its pipes close and SIGTERM arrives", async () => {
  const { proxy, releaseAnswers, resolver, alfaHolder } = await startInFlightPublish();
  proxy.child.stdout.destroy();
  proxy.child.stdin.end('{"jsonrpc":"2.0","id":3,"method":"ping"}\n');
  proxy.child.kill("SIGTERM");
  // Longer than the proxy waits for anything but a send.
  setTimeout(releaseAnswers, 1200);
  expect(await proxy.completion).toMatchObject({ code: 0, stderr: "" });
  expect(await resolver.listIntents()).toMatchObject([
    { state: "published", intentCode: [...alfaHolder.intents.keys()][0] },
  ]);
});

it("returns the code of an in-flight publish after SIGTERM", async () => {
  const { proxy, releaseAnswers } = await startInFlightPublish();
  const completion = proxy.stop();
  setTimeout(releaseAnswers, 100);
  const lastLine = (await completion).stdout.trimEnd().split("\n").at(-1);
  expect(JSON.parse(lastLine).result.structuredContent).toMatchObject({ outcome: "published" });
});

it("does not resend a publish whose proxy was killed", async () => {
  const fixture = await startInFlightPublish();
  await fixture.proxy.stop("SIGKILL");
  expect(await (await connectOverStdio(fixture)).publish()).toMatchObject({ outcome: "unknown", isError: true });
  expect(fixture.alfaHolder.getToolCalls()).toHaveLength(1);
});

it("sends equal wishes once and loses no record when two proxies share a home directory", async () => {
  const fixture = await startProxyFixture();
  const apps = await Promise.all([0, 1].map(() => connectOverStdio(fixture, { answerForm: selectOption("Alfa") })));
  const results = await Promise.all(
    apps.map((app, index) =>
      Promise.all(["one", "two", "three", `own ${index}`].map((statement) => app.publish({ statement }))),
    ),
  );
  const [firstCodes, secondCodes] = results.map((appResults) => appResults.map(({ intentCode }) => intentCode));
  expect(firstCodes.slice(0, 3)).toEqual(secondCodes.slice(0, 3));
  expect(fixture.alfaHolder.getToolCalls()).toHaveLength(5);
  const { intents } = await apps[0].call("intent_list_intents");
  expect(intents.map(({ intentCode }) => intentCode).sort()).toEqual([...fixture.alfaHolder.intents.keys()].sort());
});

it("prints isto prefer and isto forget commands that work in a shell without its variables", async () => {
  const fixture = await startProxyFixture();
  fixture.holders.pop();
  const home = join(fixture.home, "Ján's $home");
  const app = await connectOverStdio(fixture, {
    args: [cliPath, "proxy", "--home", home, "--prompt", "desktop"],
    answerForm: selectOption("Alfa"),
  });
  const runSuggestedCommand = (text) => {
    const [, command] = text.match(/PATH: `(.+?)`/);
    return promisify(exec)(command.replace("HOST", fixture.alfaHolder.host), { env: { HOME: fixture.home } });
  };

  const { next, ...result } = await app.publish();
  expect(result).toMatchObject({
    outcome: "cannot-ask",
    isError: true,
    holders: [{ host: "www.alfa.example", operator: "Alfa" }],
  });
  expect(next).toContain(`\`isto prefer SK vehicle HOST --registry ${fixture.registry.url} --home `);
  expect([app.forms, fixture.getHolderRequests()]).toEqual([[], []]);
  await runSuggestedCommand(next);
  const { outcome, remembered } = await app.publish();
  expect(outcome).toBe("published");
  await runSuggestedCommand(remembered);
  expect(await app.publish({ statement: "Fabia" })).toMatchObject({ outcome: "cannot-ask" });
  expect(await app.call("intent_list_intents", { openWindow: true })).toMatchObject({ windowOpened: false });
});

it("exits with code 2 and the cause for an invalid flag", async () => {
  const { code, stdout, stderr } = await runIsto(["proxy", "--registry", "ftp://registry.example"]);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("registry.example");
});
