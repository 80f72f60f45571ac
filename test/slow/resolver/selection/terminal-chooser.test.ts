import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cliPath, createTempDirectory } from "../../../support/cli.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { useResolverFixture } from "../../../support/resolver/registry-fixture.ts";
import { CTRL_C, DOWN, ENTER, python3, runInTerminal } from "../../../support/terminal.ts";

const fixture = useResolverFixture();

async function startChooseCommand(entries) {
  const [{ url }, home] = [await fixture.startRegistry(entries), createTempDirectory()];
  const terminal = runInTerminal(
    ["choose", "SK", "vehicle", "--registry", url, "--home", home],
    fixture.testNetwork.env,
  );
  return { ...terminal, listPreferences: () => fixture.createResolver({ registries: [url], home }).preferences() };
}

describeWith({ python3 }, "§7.2 the prompt in a terminal", () => {
  it("names host and operator, and defaults to just this time", async () => {
    const holder = fixture.testNetwork.addHolder("a.example", { operator: "Auto\u001b]0;x\u0007 \u202ePríklad" });
    const terminal = await startChooseCommand([holder.buildEntry({ checkedAt: "2020-01-01T10:00:00Z" })]);
    await terminal.pressAfterPrompt("Which holder?", DOWN, ENTER);
    await terminal.pressAfterPrompt("Just this time", ENTER);
    expect([await terminal.waitForExitCode(), await terminal.listPreferences()]).toEqual([0, []]);
    expect(terminal.getScreen()).toMatch(/order is random.*not a certification/s);
    expect(terminal.getScreen()).toMatch(
      /a\.example · calls itself "Auto\]0;x Príklad"\W+sk · checked 2020-01-01 10:00 UTC\W+Warning/,
    );
    expect(terminal.getRawOutput()).not.toContain("\u202e");
  });

  it("shows a second menu for a domain with several servers, and remembers 'always'", async () => {
    const terminal = await startChooseCommand(
      ["x.a.example", "y.a.example"].map((host) => fixture.testNetwork.addHolder(host).buildEntry()),
    );
    await terminal.pressAfterPrompt("a.example · 2 servers", DOWN, ENTER);
    await terminal.pressAfterPrompt("Which server of a.example?", DOWN, ENTER);
    await terminal.pressAfterPrompt("Just this time", DOWN, ENTER);
    expect(await terminal.waitForExitCode()).toBe(0);
    const [{ url }] = await terminal.listPreferences();
    expect(terminal.getScreen().trimEnd().endsWith(url)).toBe(true);
  });

  it("selects and remembers several holders", async () => {
    const terminal = await startChooseCommand(
      ["a.example", "b.example"].map((host) => fixture.testNetwork.addHolder(host).buildEntry()),
    );
    await terminal.pressAfterPrompt("2 to choose from", DOWN, ENTER);
    await terminal.pressAfterPrompt("Add another holder", DOWN, DOWN, ENTER);
    await terminal.pressAfterPrompt("1 to choose from", DOWN, ENTER);
    await terminal.pressAfterPrompt(".example, ", DOWN, ENTER);
    expect(await terminal.waitForExitCode()).toBe(0);
    for (const host of ["a.example", "b.example"]) expect(terminal.getScreen()).toContain(`https://${host}/mcp`);
    expect((await terminal.listPreferences())[0].additionalHolders).toHaveLength(1);
  });

  it.each([
    ["Enter alone, since nothing is preselected", ENTER],
    ["Ctrl-C", CTRL_C],
    ["Ctrl-D", "\u0004"],
  ])("cancels on %s", async (_, key) => {
    const holder = fixture.testNetwork.addHolder("a.example");
    const terminal = await startChooseCommand([holder.buildEntry()]);
    await terminal.pressAfterPrompt("Which holder?", key);
    expect([await terminal.waitForExitCode(), holder.receivedRequests]).toEqual([1, []]);
  });
});

describeWith({ python3 }, "confirmations in a terminal", () => {
  const url = "https://a.example/mcp";

  function startChooser() {
    const prompt = {
      query: { country: "CZ", category: "property" },
      wish: { statement: "dům do 725 500 000 Kč" },
      ambiguousNumbers: [{ field: "statement", start: 7, end: 18, text: "725 500 000" }],
      resendUrls: [url],
      rows: [{ domain: "a.example", options: [{ host: "a.example", operator: "A", url, languages: [] }] }],
    };
    const script = join(createTempDirectory(), "chooser.mjs");
    writeFileSync(
      script,
      `import { terminalChooser } from ${JSON.stringify(join(cliPath, "../index.js"))};
      console.log("answer:", JSON.stringify(await terminalChooser(${JSON.stringify(prompt)}, {})));`,
    );
    return runInTerminal([], {}, script);
  }

  it("asks for not-phone and resend separately from the holder", async () => {
    const terminal = startChooser();
    await terminal.pressAfterPrompt('Not a phone number: "725 500 000"', DOWN, ENTER);
    await terminal.pressAfterPrompt("Which holder?", DOWN, ENTER);
    await terminal.pressAfterPrompt("Send it again", DOWN, ENTER);
    await terminal.waitForExitCode();
    expect(terminal.getScreen()).toContain(`answer: ${JSON.stringify({ url, confirm: ["not-phone", "resend"] })}`);
  });

  it("confirms nothing on Enter alone", async () => {
    const terminal = startChooser();
    await terminal.pressAfterPrompt("may be a phone number", ENTER);
    await terminal.waitForExitCode();
    expect(terminal.getScreen()).toContain("answer: undefined");
  });
});
