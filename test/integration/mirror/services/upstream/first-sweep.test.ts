import { afterAll, describe, expect, it } from "vitest";
import { HOUR } from "../../../../../schemas/rules/limits.ts";
import { startMirror, startMockUpstream } from "../../../../support/mirror/mock-upstream.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const MIRROR_OPTIONS = { grace: 12 * HOUR };
const pollNotReadyReason = (mirror) => expect.poll(async () => (await mirror.getRegistry()).error);

describe("a mirror's first sweep", () => {
  it("causes 503 responses with its progress until it has ended", async () => {
    const [fastHolder, slowHolder] = [testNetwork.addHolder("fast.example"), testNetwork.addHolder("slow.example")];
    const pendingResponders = [];
    slowHolder.intercept = (_request, _response, respond) => pendingResponders.push(respond);
    const entries = [fastHolder.buildEntry(), slowHolder.buildEntry()];
    const mirror = await startMirror(
      testNetwork,
      (await startMockUpstream(testNetwork, () => entries)).url,
      MIRROR_OPTIONS,
    );
    await pollNotReadyReason(mirror).toContain("1 of 2 hosts checked");
    const responses = await Promise.all(
      ["/registry.json", "/registry.jws", "/readyz", "/healthz"].map((path) => mirror.get(path)),
    );
    expect(responses.map(({ status }) => status)).toEqual([503, 503, 503, 200]);
    slowHolder.intercept = undefined;
    for (const sendResponse of pendingResponders) sendResponse();
    await expect.poll(mirror.getHosts).toHaveLength(2);
    expect((await mirror.get("/readyz")).status).toBe(200);
  });

  it("is repeated in full if no host was reachable", async () => {
    const holders = ["a", "b", "c", "d"].map((suffix) => testNetwork.addHolder(`offline-${suffix}.example`));
    const entries = holders.map((holder) => holder.buildEntry());
    for (const { host } of holders) testNetwork.removeSite(host);
    const { url } = await startMockUpstream(testNetwork, () => entries);
    const mirror = await startMirror(testNetwork, url, MIRROR_OPTIONS);
    await pollNotReadyReason(mirror).toContain("none of upstream's 4 hosts passed");
    for (const holder of holders) holder.restart();
    await mirror.callAdmin("recheck", [holders[0].host]);
    await pollNotReadyReason(mirror).toContain("1 of 4 hosts checked");
    await mirror.stop();

    const restartedMirror = await startMirror(testNetwork, url, MIRROR_OPTIONS, {
      dataDirectory: mirror.dataDirectory,
    });
    await expect.poll(restartedMirror.getHosts).toHaveLength(4);
    expect(restartedMirror.getLogs()).toContainEqual(
      expect.objectContaining({ msg: "the first list is published", entries: 4 }),
    );
  });

  it("publishes no list if the only host fails", async () => {
    const entry = testNetwork.addHolder("only.example").buildEntry();
    testNetwork.removeSite(entry.id);
    const mirror = await startMirror(
      testNetwork,
      (await startMockUpstream(testNetwork, () => [entry])).url,
      MIRROR_OPTIONS,
    );
    await pollNotReadyReason(mirror).toContain("none of upstream's 1 hosts passed");
  });
});
