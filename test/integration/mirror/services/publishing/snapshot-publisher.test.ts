import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { compactVerify, createLocalJWKSet } from "jose";
import { afterAll, afterEach, beforeEach, describe, expect, it } from "vitest";
import { withStore } from "../../../../../mirror/db/open.ts";
import { createResolver } from "../../../../../resolver/index.ts";
import { DAY, HOUR } from "../../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../../support/cli.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

let registry;
beforeEach(async () => {
  registry = await startRegistryApp(testNetwork);
  await submitHolder("first.example");
});
afterEach(() => registry.stop());

const submitHolder = (host) => registry.submit(testNetwork.addHolder(host).host);
const getPin = async (command = "pin") => (await registry.callAdmin(command)).body.pin;
const getText = async (path) => (await registry.get(path)).text();
const hashText = (text) => createHash("sha256").update(text).digest("hex");

async function getVerifiedClaims() {
  const keys = createLocalJWKSet(JSON.parse(await getText("/.well-known/jwks.json")));
  return JSON.parse(Buffer.from((await compactVerify(await getText("/registry.jws"), keys)).payload));
}

/** Resolves to the hosts that an agent with `pin` finds, or to the outcome if it finds none. */
async function findHostsAsAgent(pin, home = undefined) {
  const resolver = createResolver({ registries: [pin], home });
  await resolver.refresh().catch((error) => expect(error.message).toMatch(/pinned key/i));
  const { outcome, holders } = await resolver.find({ country: "SK", category: "vehicle" });
  await resolver.close();
  return outcome === "found" ? holders.map(({ host }) => host) : outcome;
}

describe("a signed snapshot", () => {
  it("names the exact bytes of the list and the report, which remain available after the next snapshot", async () => {
    const claims = await getVerifiedClaims();
    expect(hashText(await getText("/registry.json"))).toBe(claims.registry);
    await submitHolder("second.example");
    for (const sha256 of [claims.registry, claims.report])
      expect(hashText(await getText(`/snapshots/${sha256}.json`))).toBe(sha256);
    expect(Date.parse(claims.expiresAt) - Date.parse(claims.issuedAt)).toBe(DAY);
    expect((await getVerifiedClaims()).changeSequence).toBeGreaterThan(claims.sequence);
    expect((await registry.get(`/snapshots/${"0".repeat(64)}.json`)).status).toBe(404);
  });

  it("is renewed within an hour, with an unchanged changeSequence", async () => {
    const { sequence, changeSequence } = await getVerifiedClaims();
    registry.clock.advance(HOUR);
    await expect.poll(registry.getSequence).toBeGreaterThan(sequence + HOUR);
    expect(await getVerifiedClaims()).toMatchObject({ changeSequence });
  });

  it("is always verifiable while new snapshots are being published", async () => {
    const pin = await getPin();
    let isPublishing = true;
    const submissionLoop = (async () => {
      for (let index = 0; index < 10; index++) await submitHolder(`more${index}.example`);
      isPublishing = false;
    })();
    while (isPublishing) expect(await findHostsAsAgent(pin)).toContain("first.example");
    await submissionLoop;
  });

  it("changes its key in two steps, between which readers install the new pin", async () => {
    const [oldPin, home] = [await getPin(), createTempDirectory()];
    expect((await registry.callAdmin("rotate-key")).body.error).toContain("add-key");
    const combinedPin = await getPin("add-key");
    expect(await findHostsAsAgent(oldPin)).toEqual(["first.example"]);
    expect(await findHostsAsAgent(combinedPin, home)).toEqual(["first.example"]);
    const newPin = await getPin("rotate-key");
    await submitHolder("second.example");
    expect(await findHostsAsAgent(combinedPin, home)).toEqual(["first.example", "second.example"]);
    expect(await findHostsAsAgent(newPin)).toEqual(["first.example", "second.example"]);
    expect(await findHostsAsAgent(oldPin)).toBe("unavailable");
  });

  it("is not a rollback when an older copy of the data directory is restored", async () => {
    const [pin, home, copyDirectory] = [await getPin(), createTempDirectory(), createTempDirectory()];
    await registry.stop();
    cpSync(registry.dataDirectory, copyDirectory, { recursive: true });
    registry = await startRegistryApp(testNetwork, [], registry);
    await submitHolder("second.example");
    expect(await findHostsAsAgent(pin, home)).toHaveLength(2);
    await registry.stop();
    registry = await startRegistryApp(testNetwork, [], { dataDirectory: copyDirectory, port: registry.port });
    expect(await findHostsAsAgent(pin, home)).toEqual(["first.example"]);
  });

  it.each(["registry", "report"])("is rebuilt if one byte of its stored %s file has changed", async (claimName) => {
    const claims = await getVerifiedClaims();
    const sha256 = claims[claimName];
    await registry.stop();
    await withStore(registry, async ({ db }) => {
      const { gzip } = await db.selectFrom("snapshots").select("gzip").where("sha256", "=", sha256).executeTakeFirst();
      gzip[20] ^= 0xff;
      await db.updateTable("snapshots").set({ gzip }).where("sha256", "=", sha256).execute();
    });
    const listWarnings = () => registry.getLogs().filter(({ level }) => level !== "info");
    registry = await startRegistryApp(testNetwork, [], registry);
    expect(listWarnings()).toMatchObject([{ sha256, msg: expect.stringContaining("corrupt") }]);
    expect(await findHostsAsAgent(await getPin())).toEqual(["first.example"]);
    expect(await getVerifiedClaims()).toMatchObject({ registry: claims.registry });

    await registry.stop();
    registry = await startRegistryApp(testNetwork, [], registry);
    expect(listWarnings()).toEqual([]);
  });
});
