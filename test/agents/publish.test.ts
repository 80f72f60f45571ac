import { describe, expect, it } from "vitest";
import { agentApps } from "./agent-apps.ts";
import { createAgentFixture } from "./agent-fixture.ts";
import { FINAL_TEXT } from "./mock-model.ts";

const wish = { statement: "Octavia combi 2018-2022, do 150 000 km, max 15 000 €" };

describe.each(Object.keys(agentApps))("%s without a terminal", (appId) => {
  it("sends the wish to the remembered holder, and gives the model the consent link", async () => {
    const { holders, toolResults, runIsto, runBatch } = await createAgentFixture(appId, wish);
    await runIsto("prefer", "SK", "vehicle", holders[0].host);
    expect(await runBatch()).toContain(FINAL_TEXT);
    expect(toolResults[0]).toContain(`https://${holders[0].host}/`);
    expect(holders.map((holder) => holder.getToolCalls())).toMatchObject([[{ arguments: wish }], []]);
  });

  it("sends nothing and advises isto prefer when nobody can be asked", async () => {
    const { holders, toolResults, runBatch } = await createAgentFixture(appId, wish);
    expect(await runBatch()).toContain(FINAL_TEXT);
    expect(toolResults[0]).toMatch(/prefer SK vehicle/);
    expect(holders.flatMap((holder) => holder.getToolCalls())).toEqual([]);
  });
});
