import fc from "fast-check";
import { describe, it, vi } from "vitest";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import {
  assertRandomRuns,
  commandsArbitrary,
  FAULTS,
  runWithFaultAtEveryStep,
} from "../../support/resolver/intents/send-simulation.ts";
import { useSenderFixture } from "../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
// A simulated crash closes a resolver with unsaved records, which it reports.
vi.spyOn(process, "emitWarning").mockReturnValue();

describe("the invariants of a send", { timeout: 10 * MINUTE }, () => {
  it.each(FAULTS)("hold with the fault %j at every step of seeded commands", async (fault) => {
    for (const commands of fc.sample(commandsArbitrary, 4)) {
      await runWithFaultAtEveryStep(fixture.testNetwork, commands, fault);
    }
  });

  it("hold with seeded commands and faults", () => assertRandomRuns(fixture.testNetwork, 200));
});
