import { describe, expect, it, vi } from "vitest";
import { openAppAddresses } from "../../../desktop/server/link/app-addresses.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import { answerPrompt, getPendingPrompts, getQueuedPrompts, waitForPrompts } from "../../support/desktop/client.ts";
import { STATEMENT, startDesktopEnvironment } from "../../support/desktop/environment.ts";
import { blockToolCalls } from "../../support/desktop/holder-faults.ts";

const selectHolder = (url, { id }, holder) => answerPrompt(url, id, { url: holder.url });

/** An elicitation handler that selects `holder`. */
const createFormHandler = (holder) =>
  vi.fn(({ params }) => {
    const { enum: values, oneOf } = params.requestedSchema.properties.holder;
    const choice = (values ?? oneOf.map((option) => option.const)).find((value) => value.includes(holder.host));
    return { action: "accept", content: { holder: choice } };
  });

/** Redeems the ticket that the browser received, and returns the page's URL. */
async function redeemTicket(environment) {
  await expect.poll(environment.getOpenedUrls).toHaveLength(1);
  return (await fetch(environment.getOpenedUrls()[0])).url;
}

describe("--prompt auto", () => {
  it("asks in the running app before the agent app's form, and only the first answer counts", async () => {
    const environment = await startDesktopEnvironment();
    const [firstHolder, secondHolder, unlistedHolder] = environment.holders;
    const onElicit = createFormHandler(firstHolder);
    const [app, agent] = await Promise.all([environment.spawnApp(), environment.spawnProxy({ onElicit })]);
    const result = agent.publish();
    const [prompt] = await waitForPrompts(app.url);
    expect((await selectHolder(app.url, prompt, unlistedHolder)).status).toBe(400);
    await selectHolder(app.url, prompt, secondHolder);
    await selectHolder(app.url, prompt, firstHolder);
    expect((await result).structuredContent.consentUrl).toContain(secondHolder.host);
    expect(environment.getPublishedStatements()).toEqual([[], [STATEMENT], []]);
    expect(onElicit).not.toHaveBeenCalled();
  });

  it("falls back to the form when the app is killed mid-prompt, and clears its address at the next prompt", async () => {
    const environment = await startDesktopEnvironment();
    const onElicit = createFormHandler(environment.holders[0]);
    const [app, agent] = await Promise.all([environment.spawnApp(), environment.spawnProxy({ onElicit })]);
    const result = agent.publish();
    await waitForPrompts(app.url);
    await app.stop("SIGKILL");
    expect((await result).isError).toBeFalsy();
    await agent.publish();
    expect(environment.getPublishedStatements()).toEqual([[STATEMENT], [], []]);
    expect(await openAppAddresses(environment.home).list()).toEqual([]);
  });

  it("sends no prompt to another process on a dead app's port", async () => {
    const environment = await startDesktopEnvironment();
    const paths = [];
    const origin = await environment.testNetwork.serveHttp((request, response) => {
      paths.push(request.url);
      response.end(JSON.stringify({ answer: { url: environment.holders[1].url } }));
    });
    const url = `${origin}/old/`;
    await openAppAddresses(environment.home).put(url, { url, proof: "previous-proof", startedAt: 0 });
    await (await environment.spawnProxy({ onElicit: createFormHandler(environment.holders[0]) })).publish();
    expect(paths).toEqual(["/old/hello"]);
    expect(environment.getPublishedStatements()).toEqual([[STATEMENT], [], []]);
  });

  it("sends once when two proxies ask about the same wish, and both get its code", async () => {
    const environment = await startDesktopEnvironment();
    const [app, ...agents] = await Promise.all([
      environment.spawnApp(),
      environment.spawnProxy(),
      environment.spawnProxy(),
    ]);
    const results = agents.map((agent) => agent.publish());
    const prompts = await waitForPrompts(app.url, 2);
    await Promise.all(prompts.map((prompt) => selectHolder(app.url, prompt, environment.holders[0])));
    const codes = (await Promise.all(results)).map((result) => result.structuredContent.intentCode);
    expect(codes).toEqual([expect.any(String), codes[0]]);
    expect(environment.getPublishedStatements()).toEqual([[STATEMENT], [], []]);
  });

  it("serves the UI from the proxy when the app closes; no command line, result or log contains the secret", async () => {
    const environment = await startDesktopEnvironment();
    const [app, agent] = await Promise.all([environment.spawnApp(), environment.spawnProxy()]);
    const result = agent.publish();
    await waitForPrompts(app.url);
    expect(await app.stop()).toMatchObject({ code: 0, stderr: "" });
    expect(await openAppAddresses(environment.home).list()).toEqual([]);

    const url = await redeemTicket(environment);
    expect((await fetch(environment.getOpenedUrls()[0])).status).toBe(403);
    const [prompt] = await waitForPrompts(url);
    await selectHolder(url, prompt, environment.holders[0]);
    const exposedText = JSON.stringify([await result, agent.getStderr(), environment.getOpenedUrls()]);
    expect(exposedText).not.toContain(new URL(url).pathname.slice(1, -1));
    expect(environment.getPublishedStatements()).toEqual([[STATEMENT], [], []]);
  });

  it("reports an unknown outcome when the proxy is killed during a send", async () => {
    const environment = await startDesktopEnvironment();
    const [holder] = environment.holders;
    blockToolCalls(holder);
    const [app, agent] = await Promise.all([environment.spawnApp(), environment.spawnProxy()]);
    agent.publish();
    await selectHolder(app.url, (await waitForPrompts(app.url))[0], holder);
    await expect.poll(holder.getToolCalls).toHaveLength(1);
    process.kill(agent.pid, "SIGKILL");
    await expect
      .poll(async () => (await getQueuedPrompts(app.url))[0].status.deliveries?.[0].intent.status)
      .toBe("unknown");
  });

  it.each([
    ["there is no display", { hasDisplay: false }],
    ["the browser fails to start", { browserExitCode: 3 }],
  ])("names isto prefer when %s", async (_, options) => {
    const environment = await startDesktopEnvironment(options);
    const result = JSON.stringify(await (await environment.spawnProxy()).publish());
    expect(result).toContain("isto prefer");
    expect(result).not.toContain("127.0.0.1");
    expect(environment.holders.flatMap((holder) => holder.receivedRequests)).toEqual([]);
  });
});

describe("isto desktop", () => {
  it("with --no-open prints only its URL and opens nothing", async () => {
    const environment = await startDesktopEnvironment();
    const [command] = readCodeBlocks("docs/desktop.md", "sh").filter((block) => block.includes("--no-open"));
    const app = await environment.spawnApp(command.trim().split(" ").slice(2));
    expect(app.output).toEqual({ stdout: `${app.url}\n`, stderr: "" });
    expect(app.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{43}\/$/);
    expect(environment.getOpenedUrls()).toEqual([]);
  });

  it("keeps a ticket valid when an existing tab reconnects before the new one has loaded", async () => {
    const environment = await startDesktopEnvironment();
    await environment.spawnApp([]);
    const url = await redeemTicket(environment);
    await getPendingPrompts(url);
    (await environment.spawnProxy()).publish();
    await expect.poll(environment.getOpenedUrls).toHaveLength(2);
    await waitForPrompts(url);
    expect((await fetch(environment.getOpenedUrls()[1])).url).toBe(url);
  });

  it("opens the browser without printing the secret, and a second start reuses the running app", async () => {
    const environment = await startDesktopEnvironment();
    const app = await environment.spawnApp([]);
    const url = await redeemTicket(environment);
    await getPendingPrompts(url);
    const secondApp = environment.spawnApp([]);
    await expect.poll(environment.getOpenedUrls).toHaveLength(2);
    await getPendingPrompts((await fetch(environment.getOpenedUrls()[1])).url);
    expect(await (await secondApp).completion).toMatchObject({ code: 0, stdout: "Isto is already running.\n" });
    expect(app.output.stdout).not.toContain("http");
  });

  it("prints its address when the browser fails to start", async () => {
    const app = await (await startDesktopEnvironment({ browserExitCode: 3 })).spawnApp([]);
    const [url] = await app.waitForOutput(/http:\S+(?=\n)/);
    expect(await getPendingPrompts(url)).toEqual([]);
  });
});
