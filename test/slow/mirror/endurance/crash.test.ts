import { it } from "vitest";
import { expectDurabilityAcrossKills } from "../../../support/mirror/crash-scenario.ts";

it("loses no acknowledged write in 100 kills", { timeout: 900_000 }, () => expectDurabilityAcrossKills(100));
