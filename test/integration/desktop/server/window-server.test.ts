import { readdirSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { getConfigId } from "../../../../desktop/server/flags.ts";
import { openAppAddresses } from "../../../../desktop/server/link/app-addresses.ts";
import { findRunningApp } from "../../../../desktop/server/link/running-app.ts";
import { answerPrompt, postAction, runAction, waitForPrompts } from "../../../support/desktop/client.ts";
import { answerWithText, clearFault } from "../../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../../support/desktop/in-process-app.ts";

const EMPTY_FORBIDDEN = [403, ""];

/** Unlike `fetch`, this sends any `Host` header and an unnormalized path. */
const sendGet = (url, path, headers = {}) =>
  new Promise((resolve, reject) => {
    request(url, { path, headers }, async (response) => resolve([response.statusCode, await text(response)]))
      .on("error", reject)
      .end();
  });

describe("the window's server", () => {
  it("answers an empty 403 without the secret", async () => {
    const { url } = await startInProcessApp();
    const [wrongPrefix, truncatedPrefix] = [`/${"A".repeat(43)}/`, `${new URL(url).pathname.slice(0, -2)}/`];
    for (const path of ["/", "/app.js", "/events", wrongPrefix, `${wrongPrefix}events`, truncatedPrefix, "/%zz"]) {
      expect(await sendGet(url, path), path).toEqual(EMPTY_FORBIDDEN);
    }
    expect((await postAction(new URL("/", url).href, "listWishes")).status).toBe(403);
  });

  it("answers an empty 403 to a foreign Host or Origin, even with the secret", async () => {
    const { url } = await startInProcessApp();
    const { pathname, port, origin } = new URL(url);
    for (const host of [`rebound.example:${port}`, `localhost:${port}`, "127.0.0.1"]) {
      expect(await sendGet(url, pathname, { host }), host).toEqual(EMPTY_FORBIDDEN);
    }
    for (const foreignOrigin of ["https://other.example", "null", "http://127.0.0.1:1"]) {
      expect(await sendGet(url, `${pathname}events`, { origin: foreignOrigin })).toEqual(EMPTY_FORBIDDEN);
      expect((await postAction(url, "listWishes", {}, { origin: foreignOrigin })).status).toBe(403);
    }
    expect((await postAction(url, "listWishes", {}, { origin })).status).toBe(200);
  });

  it("sends a strict CSP and a same-origin referrer policy", async () => {
    const { headers } = await fetch((await startInProcessApp()).url);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
    expect(headers.get("content-security-policy")).not.toMatch(/unsafe|\*|https?:/);
    expect(headers.get("referrer-policy")).toBe("same-origin");
  });

  it("stores only the link's secret, in a private file, and that secret can neither read nor answer", async () => {
    const { url, home } = await startInProcessApp();
    const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name));
    for (const path of paths.filter((path) => statSync(path).isFile())) {
      expect(readFileSync(path, "utf8")).not.toContain(new URL(url).pathname.slice(1, -1));
      expect(statSync(path).mode & 0o777).toBe(0o600);
    }
    const [{ url: linkUrl }] = await openAppAddresses(home).list();
    expect((await answerPrompt(linkUrl, "any")).status).toBe(403);
    expect((await fetch(`${linkUrl}events`)).status).toBe(403);
  });

  it("is reused only by a command with the same flags", async () => {
    const { home, registry } = await startInProcessApp();
    expect(await findRunningApp(home, getConfigId({ registry: [registry.url] }))).toBeUndefined();
    expect(await findRunningApp(home, getConfigId({}))).toBeDefined();
  });

  it.each([
    ["sendWish", { holder: 1 }, /must have required property 'query'/],
    ["deletePreference", {}, /must have required property 'country'/],
    ["constructor", {}, /Unknown action "constructor"/],
    ["connectApp", { id: "notepad" }, /Unknown agent app "notepad"/],
    ["saveRegistries", { registries: ["ftp://list.example"], quorum: 1, ignoreUnreadable: true }, /ftp:\/\/list/],
  ])("names the cause of an invalid %s request", async (name, input, expectedMessage) => {
    const response = await postAction((await startInProcessApp()).url, name, input);
    expect(response.status).toBe(400);
    expect((await response.json()).message).toMatch(expectedMessage);
  });

  it("keeps a prompt open after an answer that lacks a required confirmation", async () => {
    const { url, holders, askAndSend } = await startInProcessApp();
    const { completion } = askAndSend({ statement: "dom do 725 500 000 Kč" });
    const [{ id }] = await waitForPrompts(url);
    expect((await answerPrompt(url, id, { url: holders[0].url })).status).toBe(400);
    await answerPrompt(url, id, { url: holders[0].url, confirm: ["not-phone"] });
    expect((await completion).state).toBe("published");
  });

  it("lists failed attempts and their retry as one intent, and deletes it", async () => {
    const { url, holders, sendWish, resolver } = await startInProcessApp();
    const listStatuses = async () =>
      (await runAction(url, "listWishes")).page.items.flatMap(({ intents }) => intents).map(({ status }) => status);
    answerWithText(holders[0], "busy", { isError: true });
    await sendWish(holders[0]);
    const { id } = (await sendWish(holders[0])).deliveries[0].intent;
    expect(await listStatuses()).toEqual(["rejected"]);
    clearFault(holders[0]);
    await runAction(url, "retryIntent", { id });
    expect(await listStatuses()).toEqual(["awaiting_consent"]);
    const [wish] = (await runAction(url, "listWishes")).page.items;
    await runAction(url, "deleteWish", { id: wish.id, withdraw: false });
    expect(await resolver.listIntents()).toEqual([]);
  });
});
