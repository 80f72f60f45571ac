import { buildMcpb } from "./build-mcpb.ts";

console.log(await buildMcpb(process.argv[2]));
