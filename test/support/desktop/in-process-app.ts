import { onTestFinished, vi } from "vitest";
import { startDesktopApp } from "../../../desktop/server/desktop-app.ts";
import { findRunningApp } from "../../../desktop/server/link/running-app.ts";
import { openResolver } from "../../../resolver/open.ts";
import { runAction } from "./client.ts";
import { QUERY, STATEMENT, startDesktopEnvironment } from "./environment.ts";

/** Applies the environment's variables to this process until the test ends. */
export function stubEnvironment(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Starts the app and a second resolver, which takes the role of a proxy, in this process. */
export async function startInProcessApp(appOptions = {}) {
  const environment = await startDesktopEnvironment();
  const { home, env } = environment;
  stubEnvironment(env);
  const notifications = [];
  const presenter = { show() {}, showNotification: (kind) => notifications.push(kind) };
  const app = await startDesktopApp({ home }, presenter, appOptions);
  const resolver = openResolver({ home });
  const stopApp = vi.fn(app.close);
  onTestFinished(async () => {
    // Closing the network first ends any send that a test has left blocked.
    await environment.testNetwork.close();
    await Promise.all([stopApp.mock.calls.length === 0 && stopApp(), resolver.close()]);
  });

  /** Prompts through the app's link and sends. `beforeSend` runs between the answer and the send. */
  function askAndSend(
    fields = {},
    { purpose = "publish", query = QUERY, multiple = false, beforeSend = () => {} } = {},
  ) {
    const controller = new AbortController();
    const { signal } = controller;
    const runRequest = async () => {
      const wish = { statement: STATEMENT, ...fields };
      const { prompt } = await resolver.begin(query, { wish, purpose, multiple, askAgain: true, verify: false });
      const answer = await (await findRunningApp(home)).chooser(prompt, { signal });
      const { holders } = await resolver.finish(prompt, answer, { verify: false });
      await beforeSend();
      if (holders && purpose === "publish") {
        return (await resolver.sendToHolders(holders, query, prompt.wish, { requestId: prompt.id, signal }))[0];
      }
    };
    const completion = runRequest().finally(() => controller.abort());
    completion.catch(() => {});
    return { completion, cancel: () => controller.abort() };
  }

  /** Sends to one holder or an array of holders, as the Browse view does. */
  function sendWish(targets, fields = {}) {
    const holders = [targets]
      .flat()
      .map(({ url, host, descriptor }) => ({ url, host, operator: descriptor.operator.name }));
    return runAction(app.url, "sendWish", { query: QUERY, holders, wish: { statement: STATEMENT, ...fields } });
  }

  /** Creates and lists a holder for each host. Call it before the registry is first read. */
  function addHolders(hosts, profile = {}) {
    const holders = hosts.map((host) => environment.testNetwork.addHolder(host, { operator: host, ...profile }));
    environment.entries.push(...holders.map((holder) => holder.buildEntry()));
    return holders;
  }

  return { ...environment, url: app.url, stopApp, resolver, notifications, askAndSend, sendWish, addHolders };
}
