import { compareWithOfficialClient } from "./farm/compare-with-official-client.ts";

await compareWithOfficialClient({
  holderCount: 10_000,
  roundCount: 1,
  goalByOperation: { check: "3x", sweep: "3.5x" },
});
