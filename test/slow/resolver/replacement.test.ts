import { it } from "vitest";
import { assertReplacementRuns } from "../../support/resolver/intents/replacement-simulation.ts";
import { useSenderFixture } from "../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();

it("each holder always has an active wish, and in the end only the latest", { timeout: 200_000 }, () =>
  assertReplacementRuns(fixture, 60),
);
