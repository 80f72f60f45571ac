import { IstoCommand, runProgram } from "./program.ts";
import { declareProxyCommand, runStdioProxy } from "./proxy/stdio-command.ts";

// The entry point of the .mcpb bundle. It ignores process.argv, which belongs to Claude Desktop's embedded Node.
const program = new IstoCommand("isto").exitOverride();
declareProxyCommand(program).action((options) => runStdioProxy(options));
await runProgram(program, ["proxy"]);
