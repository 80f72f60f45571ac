import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { createTempDirectory } from "../../../support/cli.ts";
import { repositoryRoot } from "../../../support/prerequisites.ts";
import { blockToolCalls, QUERY, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

/** Sends `wishes` concurrently from a new process that uses the built library. `results` resolves when it exits. */
function startSender(options, holder, wishes) {
  const input = [{ registries: [], proxy: fixture.testNetwork.proxyUrl, ...options }, holder.selected, QUERY, wishes];
  const script = `import { createResolver } from "${pathToFileURL(join(repositoryRoot, "dist/index.js"))}";
    const [options, holder, query, wishes] = ${JSON.stringify(input)};
    const resolver = createResolver(options);
    console.log(JSON.stringify(await Promise.all(wishes.map((wish) => resolver.send(holder, query, wish)))));
    await resolver.close();`;
  const completion = promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
  onTestFinished(() => void completion.child.kill("SIGKILL"));
  return { child: completion.child, results: completion.then(({ stdout }) => JSON.parse(stdout)) };
}

describe("processes that share a home directory", () => {
  it("send each wish once and lose no record", async () => {
    const [home, holder] = [createTempDirectory(), addHolder()];
    const wishes = Array.from({ length: 8 }, (_, index) => ({ statement: `kombi ${index}` }));
    const results = await Promise.all([1, 2].map(() => startSender({ home }, holder, wishes).results));
    const codes = [...holder.intents.keys()].sort();
    expect(codes).toHaveLength(wishes.length);
    for (const records of [...results, await openResolver({ home }).listIntents()]) {
      expect(records.map(({ intentCode }) => intentCode).sort()).toEqual(codes);
    }
  });

  it("see the send of a killed process as unknown at once, and do not repeat it", async () => {
    const [home, holder] = [createTempDirectory(), addHolder()];
    const [resolver, blockedCalls] = [openResolver({ home }), blockToolCalls(holder)];
    const { child, results } = startSender({ home }, holder, [WISH]);
    await blockedCalls.firstCall;
    expect(await resolver.listIntents()).toMatchObject([{ state: "sending" }]);
    const joinedSend = resolver.send(holder.selected, QUERY, WISH);
    child.kill("SIGKILL");
    await expect(results).rejects.toMatchObject({ signal: "SIGKILL" });
    expect(await joinedSend).toMatchObject({ state: "unknown", repeated: true });
    expect(holder.getToolCalls()).toHaveLength(1);
  });
});

it.skipIf(process.platform === "win32")(
  "a process paused past its timeout reads the reply that had arrived",
  async () => {
    const toolCallMs = 2000;
    const holder = addHolder();
    const blockedCalls = blockToolCalls(holder);
    const { child, results } = startSender({ timeouts: { toolCallMs } }, holder, [WISH]);
    await blockedCalls.firstCall;
    child.kill("SIGSTOP");
    blockedCalls.release();
    await sleep(toolCallMs + 200);
    child.kill("SIGCONT");
    expect(await results).toMatchObject([{ state: "published", intentCode: [...holder.intents.keys()][0] }]);
  },
);
