import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CompactSign } from "jose";
import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { IstoError } from "../../../../schemas/rules/errors.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  buildEntry,
  buildRegistry,
  computeSha256,
  createSigner,
  getHosts,
  useResolverFixture,
  VEHICLE_QUERY,
} from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();
const [pinnedSigner, otherSigner] = [await createSigner(), await createSigner()];
const [ENTRIES_A, ENTRIES_B] = [[buildEntry("a.example")], [buildEntry("b.example")]];
const getDateAfter = (offsetMs) => new Date(fixture.now + offsetMs);

async function startPinnedRegistry({ directory = "", keys = [pinnedSigner.key] } = {}) {
  const registry = await fixture.startRegistry([], directory);
  await registry.publishSigned(pinnedSigner, ENTRIES_A);
  const home = createTempDirectory();
  const openResolver = (url = registry.url) =>
    fixture.createResolver({ registries: [`${url}#key=${keys.join("&key=")}`], home });
  return { registry, home, openResolver, resolver: openResolver() };
}

async function expectUnavailable(resolver, expectedMessage) {
  expect(await resolver.find(VEHICLE_QUERY)).toMatchObject({
    outcome: "unavailable",
    holders: [],
    message: expect.stringMatching(expectedMessage),
  });
}

describe("a pinned registry", () => {
  it("is unavailable while its sequence can't be saved, which would allow a rollback", async () => {
    const { registry } = await startPinnedRegistry();
    const store = { ...createMemoryStore(), put: () => Promise.reject(new IstoError("input", "The disk is full.")) };
    await expectUnavailable(
      fixture.createResolver({ registries: [`${registry.url}#key=${pinnedSigner.key}`], store }),
      /disk is full/,
    );
  });

  it("is read from a static copy in any directory, and costs one conditional request while unchanged", async () => {
    const { registry, resolver } = await startPinnedRegistry({ directory: "/copies/isto" });
    expect(await resolver.find(VEHICLE_QUERY)).toMatchObject({
      holders: [{ host: "a.example" }],
      registry: { signed: true },
    });
    await resolver.refresh();
    fixture.now += HOUR;
    await registry.publishSigned(pinnedSigner, ENTRIES_A);
    expect((await resolver.refresh()).expiresAt).toBe(getDateAfter(DAY).toISOString());
    const snapshotRequest = `200 snapshots/${computeSha256(buildRegistry(ENTRIES_A))}.json`;
    expect(registry.requests).toEqual(["200 registry.jws", snapshotRequest, "304 registry.jws", "200 registry.jws"]);
  });

  it("refuses an altered list", async () => {
    const { registry, resolver } = await startPinnedRegistry();
    registry.files.set(`snapshots/${computeSha256(buildRegistry(ENTRIES_A))}.json`, buildRegistry(ENTRIES_B));
    await expectUnavailable(resolver, /altered/);
  });

  it("refuses a missing signature, and never falls back to unsigned, not even to a cached copy", async () => {
    const { registry, resolver, home } = await startPinnedRegistry();
    await fixture.createResolver({ registries: [registry.url], home }).find(VEHICLE_QUERY);
    registry.files.delete("registry.jws");
    await expectUnavailable(resolver, /registry\.jws.*404/);
    expect(registry.requests).toEqual(["200 registry.json", "404 registry.jws"]);
  });

  it("refuses another key, another algorithm, no algorithm and an altered payload", async () => {
    const { registry, resolver } = await startPinnedRegistry();
    const [header, payload, signature] = registry.files.get("registry.jws").split(".");
    const claims = JSON.parse(Buffer.from(payload, "base64url"));
    const encodeJson = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
    const hmac = new CompactSign(Buffer.from(payload, "base64url")).setProtectedHeader({ alg: "HS256" });
    for (const jws of [
      await otherSigner.sign(claims),
      await hmac.sign(Buffer.from(pinnedSigner.key, "base64url")),
      `${encodeJson({ alg: "none" })}.${payload}.`,
      `${header}.${encodeJson({ ...claims, sequence: 1 })}.${signature}`,
      "<html>",
    ]) {
      registry.files.set("registry.jws", jws);
      await expectUnavailable(resolver, /No pinned key/);
    }
  });

  it.each([{ sequence: "1" }, { expiresAt: undefined }, { registry: "../../other" }])(
    "refuses the claims %o",
    async (claims) => {
      const { registry, resolver } = await startPinnedRegistry();
      await registry.publishSigned(pinnedSigner, ENTRIES_A, claims);
      await expectUnavailable(resolver, /lacks/);
    },
  );

  it("uses a copy no longer than its signature, also when the server answers 304", async () => {
    const { registry, resolver } = await startPinnedRegistry();
    await registry.publishSigned(pinnedSigner, ENTRIES_A, { expiresAt: getDateAfter(HOUR) });
    await resolver.find(VEHICLE_QUERY);
    fixture.now += HOUR;
    await expectUnavailable(resolver, /expired/);
    expect(registry.requests.at(-1)).toBe("304 registry.jws");
  });

  it("refuses an older list, from any URL, in a later process, and with the cache cleared", async () => {
    const { resolver, registry, home, openResolver } = await startPinnedRegistry();
    await resolver.find(VEHICLE_QUERY);
    const replica = await fixture.startRegistry();
    for (const server of [registry, replica])
      await server.publishSigned(pinnedSigner, ENTRIES_B, { sequence: fixture.now - 1 });
    await expect(resolver.refresh()).rejects.toThrow(/rollback/);
    for (const name of readdirSync(home)) if (name.startsWith("cache")) rmSync(join(home, name), { recursive: true });
    await expectUnavailable(openResolver(), /rollback/);
    await expectUnavailable(openResolver(replica.url), /rollback/);
  });

  it.each(["sequence", "issuedAt"])(
    "refuses a %s more than a day ahead, names the clocks, and does not store it",
    async (claim) => {
      const { registry, resolver } = await startPinnedRegistry();
      const futureDate = getDateAfter(DAY + MINUTE);
      await registry.publishSigned(pinnedSigner, ENTRIES_B, {
        [claim]: claim === "sequence" ? futureDate.getTime() : futureDate,
      });
      await expectUnavailable(resolver, /more than a day ahead.*clocks/);
      await registry.publishSigned(pinnedSigner, ENTRIES_A);
      expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["a.example"]);
    },
  );

  it("accepts a key rotation, and a server restored to older data under a later sequence", async () => {
    const { registry, resolver } = await startPinnedRegistry({ keys: [pinnedSigner.key, otherSigner.key] });
    for (const [signer, entries] of [
      [pinnedSigner, ENTRIES_B],
      [otherSigner, ENTRIES_B],
      [otherSigner, ENTRIES_A],
    ]) {
      fixture.now += MINUTE;
      await registry.publishSigned(signer, entries);
      await resolver.refresh();
      expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual([entries[0].id]);
    }
  });

  it("does not fail when a snapshot is replaced between its requests", async () => {
    const { registry, resolver } = await startPinnedRegistry();
    registry.onRequest = (name) =>
      name.includes(computeSha256(buildRegistry(ENTRIES_A))) && registry.publishSigned(pinnedSigner, ENTRIES_B);
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["b.example"]);
  });

  it("stays pinned when its URL is also listed without a key", async () => {
    const registry = await fixture.startRegistry(ENTRIES_A);
    await expectUnavailable(
      fixture.createResolver({ registries: [registry.url, `${registry.url}#key=${pinnedSigner.key}`] }),
      /404/,
    );
  });
});
