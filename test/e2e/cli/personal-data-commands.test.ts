import { expect, it } from "vitest";
import { runIsto } from "../../support/cli.ts";
import { HOLDER_FAULTS, listHolderIntents } from "../../support/resolver/intents/holder-faults.ts";
import { findFilesContaining, QUERY } from "../../support/resolver/intents/sender-fixture.ts";
import { startProxyFixture } from "../../support/resolver/proxy/proxy-fixture.ts";

it("isto export prints the data, and isto erase deletes it and names the holder that it could not reach", async () => {
  const { openResolver, alfaHolder, betaHolder, env, home } = await startProxyFixture();
  const resolver = openResolver();
  const { holders } = await resolver.find(QUERY);
  const [, { intentCode }] = await resolver.sendToHolders(holders, QUERY, { statement: "kombi" });
  await resolver.deferWish({ ...QUERY, category: "property" }, { statement: "apartment" });
  await resolver.deferWish(QUERY, { statement: "sedan" }, { person: "boris" });
  const exportedData = JSON.parse((await runIsto(["export"], { env })).stdout);
  expect([exportedData.intents.length, exportedData.deferredWishes.length]).toEqual([2, 1]);

  expect(await runIsto(["erase"], { env })).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  HOLDER_FAULTS.down(betaHolder);
  const { code, stdout } = await runIsto(["erase", "--yes"], { env });
  expect([code, listHolderIntents(alfaHolder)]).toEqual([1, ["kombi withdrawn"]]);
  expect(stdout).toContain(`${betaHolder.host} may still have a wish with the code "${intentCode}"`);
  expect(["kombi", "apartment", "sedan"].map((text) => findFilesContaining(home, text).length)).toEqual([0, 0, 1]);
  expect(await runIsto(["erase", "--yes"], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/no saved wish was found/),
  });

  const erasure = await runIsto(["erase", "--yes", "--person", "boris", "--json"], { env });
  expect([JSON.parse(erasure.stdout).deletedCount, findFilesContaining(home, "boris")]).toEqual([1, []]);
});
