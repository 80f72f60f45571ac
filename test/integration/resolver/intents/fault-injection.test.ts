import { describe, expect, it, vi } from "vitest";
import {
  assertRandomRuns,
  FAULTS,
  runWithFaultAtEveryStep,
} from "../../../support/resolver/intents/send-simulation.ts";
import { useSenderFixture } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
// A simulated crash closes a resolver with unsaved records, which it reports.
vi.spyOn(process, "emitWarning").mockReturnValue();

describe("no holder gets an open wish twice, no code is lost, and no result contradicts the holder's log", () => {
  const commands = ["publish", "publish", "withdraw", "restart", "publish"].map((name) => ({
    name,
    statement: "kombi",
  }));

  it.each(FAULTS)("with the fault %j at every store write and request", async (fault) => {
    expect(await runWithFaultAtEveryStep(fixture.testNetwork, commands, fault)).toBeGreaterThan(20);
  });

  it("with seeded commands and faults", () => assertRandomRuns(fixture.testNetwork, 25));
});
