import { it } from "vitest";
import { expectDurabilityAcrossKills } from "../../../support/mirror/crash-scenario.ts";

it("loses no acknowledged write in 3 kills", { timeout: 180_000 }, () => expectDurabilityAcrossKills(3));
