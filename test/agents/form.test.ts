import { expect, it } from "vitest";
import { createAgentFixture } from "./agent-fixture.ts";
import { FINAL_TEXT } from "./mock-model.ts";

const wish = { statement: "Octavia combi 2018-2022, do 150 000 km, max 15 000 €", niceToHave: "ťažné zariadenie" };

/** The screen's text without the line wrapping and the borders that an app adds. */
const unwrapText = (screen) => screen.replace(/[\s│]+/g, " ");

it.each([
  { appId: "claude-code", keysToShowOptions: ["Right"], keysToSubmit: ["Down", "Space", "Down", "Down", "Enter"] },
  { appId: "codex", keysToShowOptions: [], keysToSubmit: ["Down", "Enter", "Enter"] },
])("$appId shows the wish and the look-alike warning, and sends to the selected holder", async (testCase) => {
  const { holders, toolResults, startTerminal } = await createAgentFixture(testCase.appId, wish);
  const terminal = await startTerminal();
  const readText = () => unwrapText(terminal.readScreen());
  await expect.poll(readText).toContain(wish.statement);
  await terminal.pressKeys(testCase.keysToShowOptions);
  await expect.poll(readText).toMatch(/look-alike/i);
  expect(readText()).toContain(wish.niceToHave);
  expect(readText()).not.toMatch(/more lines/);
  expect(holders.flatMap((holder) => holder.getToolCalls())).toEqual([]);

  // The order is random, and the first option is not a holder.
  const [firstHolder, secondHolder] = holders.toSorted(
    (a, b) => readText().indexOf(a.host) - readText().indexOf(b.host),
  );
  await terminal.pressKeys(testCase.keysToSubmit);
  await expect.poll(() => toolResults[0]).toContain(`https://${firstHolder.host}/`);
  await expect.poll(readText).toContain(FINAL_TEXT);
  expect([firstHolder.getToolCalls(), secondHolder.getToolCalls()]).toMatchObject([[{ arguments: wish }], []]);
});
