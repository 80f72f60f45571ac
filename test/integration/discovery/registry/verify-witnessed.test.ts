import { describe, expect, it } from "vitest";
import { signCheckpoint } from "../../../../discovery/log/checkpoint.ts";
import { encodeLeaf } from "../../../../discovery/log/leaf.ts";
import { computeEntriesDigest } from "../../../../discovery/log/list-digest.ts";
import { formatListProof } from "../../../../discovery/log/list-proof.ts";
import { hashLeaf } from "../../../../discovery/log/merkle.ts";
import { createTiledTree } from "../../../../discovery/log/tiled-tree.ts";
import { createSigner as createNoteSigner, formatVerifierKey } from "../../../../discovery/log/verifier-key.ts";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { fetchRegistry } from "../../../../resolver/web.ts";
import { DAY, HOUR } from "../../../../schemas/rules/limits.ts";
import { createMockWitness, generateJwk } from "../../../support/mirror/log/mock-witness.ts";
import {
  buildEntry,
  createSigner,
  getHosts,
  useResolverFixture,
  VEHICLE_QUERY,
} from "../../../support/resolver/registry-fixture.ts";

const ORIGIN = "list.example/log";
const fixture = useResolverFixture();
const [listSigner, logSigner] = [await createSigner(), await createNoteSigner("log", ORIGIN, generateJwk())];
const [LIST_A, LIST_B, LIST_C] = ["a", "b", "c"].map((name) => [buildEntry(`${name}.example`)]);

const encodeSnapshotLeaf = (entries) =>
  encodeLeaf({ type: "snapshot", time: "2027-01-01T00:00:00.000Z", object: computeEntriesDigest(entries) });

/** An upstream that holds its own keys and signs anything, and an honest witness that has cosigned lists A and B. */
async function startUpstream() {
  const registry = await fixture.startRegistry();
  const witness = await createMockWitness("witness.example", () => fixture.now);
  const pin = `${registry.url}#key=${listSigner.key}&log=${formatVerifierKey(logSigner.key)}&witness=${witness.key}`;

  /** Signs a log with one snapshot leaf per list, and asks the witness to cosign it. */
  async function signLog(lists, oldSize, signer = logSigner) {
    const leaves = lists.map(encodeSnapshotLeaf);
    const { tree } = await createTiledTree(0, undefined).append(leaves.map(hashLeaf));
    const head = { origin: signer.key.name, size: leaves.length, rootHash: await tree.getRootHash() };
    const checkpoint = await signCheckpoint(head, signer);
    const { status, body } = await witness.addCheckpoint({
      oldSize,
      checkpoint,
      proof: await tree.proveConsistency(oldSize),
    });
    return { leaves, tree, checkpoint, cosignature: status === 200 ? body : "" };
  }

  async function serveList(entries, { leaves, tree, checkpoint, cosignature }, index = leaves.length - 1) {
    await registry.publishSigned(listSigner, entries);
    const [leaf, jws] = [Buffer.from(leaves[index]).toString(), registry.files.get("registry.jws")];
    const proof = { index, leaf, jws, checkpoint: checkpoint + cosignature, proof: await tree.proveInclusion(index) };
    registry.files.set("registry.tlog-proof", formatListProof(proof));
  }

  const findHolders = (store = createMemoryStore()) =>
    fixture.createResolver({ registries: [pin], store }).find(VEHICLE_QUERY);

  async function expectRefusal(expectedMessage) {
    expect(await findHolders()).toMatchObject({
      outcome: "unavailable",
      message: expect.stringContaining(expectedMessage),
    });
    await expect(fetchRegistry(pin, { now: fixture.now })).rejects.toThrow(expectedMessage);
  }

  const [oldLog, log] = [await signLog([LIST_A], 0), await signLog([LIST_A, LIST_B], 1)];
  await serveList(LIST_B, log);
  return { registry, pin, oldLog, log, signLog, serveList, findHolders, expectRefusal };
}

describe("a pin with witnesses", () => {
  it("accepts the cosigned list in two requests, and caches it only while the cosignature is fresh", async () => {
    const { registry, log, serveList, findHolders } = await startUpstream();
    const cosignedAt = new Date(fixture.now - (fixture.now % 1000));
    fixture.now += 10 * HOUR;
    await serveList(LIST_B, log);
    const result = await findHolders();
    expect(getHosts(result)).toEqual(["b.example"]);
    expect(result.registry).toMatchObject({
      cosigners: [{ name: "witness.example", cosignedAt: cosignedAt.toISOString() }],
      expiresAt: new Date(cosignedAt.getTime() + DAY).toISOString(),
    });
    expect(registry.requests).toEqual(["200 registry.tlog-proof", expect.stringMatching(/^200 snapshots/)]);
  });

  it("refuses a fork, which the witness does not cosign", async () => {
    const { signLog, serveList, expectRefusal } = await startUpstream();
    await serveList(LIST_C, await signLog([LIST_A, LIST_C], 2));
    await expectRefusal("cosigned by 0");
  });

  it("refuses a log with a rewritten leaf, under the original cosignature", async () => {
    const { log, signLog, serveList, expectRefusal } = await startUpstream();
    await serveList(LIST_B, { ...(await signLog([LIST_C, LIST_B], 2)), cosignature: log.cosignature });
    await expectRefusal("cosigned by 0");
  });

  it("refuses a rewritten leaf under the original checkpoint", async () => {
    const { log, serveList, expectRefusal } = await startUpstream();
    await serveList(LIST_C, { ...log, leaves: [LIST_A, LIST_C].map(encodeSnapshotLeaf) });
    await expectRefusal("is not included");
  });

  it("refuses an old logged list under the latest checkpoint", async () => {
    const { log, serveList, expectRefusal } = await startUpstream();
    await serveList(LIST_A, log, 0);
    await expectRefusal("expected the last leaf");
  });

  it("refuses an old logged list under its own checkpoint, once the cosignature has expired", async () => {
    const { oldLog, serveList, expectRefusal } = await startUpstream();
    fixture.now += DAY;
    await serveList(LIST_A, oldLog);
    await expectRefusal("cosigned by 0");
  });

  it("refuses an old checkpoint with a fresh cosignature, after it has seen a later one", async () => {
    const { pin, oldLog, serveList, findHolders } = await startUpstream();
    const store = createMemoryStore();
    await findHolders(store);
    fixture.now += HOUR;
    await serveList(LIST_A, oldLog);
    const resolver = fixture.createResolver({ registries: [pin], store });
    await resolver.refresh().catch(() => {});
    expect(await resolver.registries()).toMatchObject([{ problem: expect.stringContaining("Possible rollback") }]);
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["b.example"]);
  });

  it.each([
    ["another host", LIST_C],
    ["another URL", [buildEntry("b.example", { url: "https://b.example/other" })]],
    ["another status", [buildEntry("b.example", { observed: { status: "unreachable" } })]],
    ["no tools", [buildEntry("b.example", { observed: { tools: [] } })]],
  ])("refuses a signed list with %s than the logged one", async (_, entries) => {
    const { log, serveList, expectRefusal } = await startUpstream();
    await serveList(entries, log);
    await expectRefusal("not in its transparency log");
  });

  it("refuses its cached list once the log describes another one", async () => {
    const { pin, signLog, serveList } = await startUpstream();
    const resolver = fixture.createResolver({ registries: [pin], store: createMemoryStore() });
    await resolver.find(VEHICLE_QUERY);
    await serveList(LIST_B, await signLog([LIST_A, LIST_B, LIST_C], 2));
    await resolver.refresh().catch(() => {});
    expect(await resolver.registries()).toMatchObject([
      { problem: expect.stringContaining("not in its transparency") },
    ]);
  });

  it("refuses a new log, even if the witness cosigns it", async () => {
    const { signLog, serveList, expectRefusal } = await startUpstream();
    await serveList(LIST_C, await signLog([LIST_C], 0, await createNoteSigner("log", `${ORIGIN}/2`, generateJwk())));
    await expectRefusal("different origin");
  });

  it("does not fall back to the signature if the proof is missing", async () => {
    const { registry, expectRefusal } = await startUpstream();
    registry.files.delete("registry.tlog-proof");
    await expectRefusal("HTTP 404");
  });
});

it("isto-discovery/web verifies a pin without witnesses", async () => {
  const registry = await fixture.startRegistry();
  await registry.publishSigned(listSigner, LIST_A);
  expect(await fetchRegistry(`${registry.url}#key=${listSigner.key}`)).toMatchObject({ signed: true, entries: LIST_A });
  await expect(fetchRegistry(`${registry.url}#key=${(await createSigner()).key}`)).rejects.toThrow("No pinned key");
});
