import { compareWithOfficialClient } from "./farm/compare-with-official-client.ts";

await compareWithOfficialClient({ holderCount: 2000, roundCount: 3, goalByOperation: { check: "3x", handshake: "" } });
