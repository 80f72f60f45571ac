import { compareWithOfficialClient } from "./farm/compare-with-official-client.ts";

await compareWithOfficialClient({ holderCount: 1000, roundCount: 3, goalByOperation: { sweep: "3x" } });
