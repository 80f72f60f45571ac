import { addPrincipalCommands } from "./adcp/commands.ts";
import { addAdminCommands } from "./admin/commands.ts";
import { addConnectCommand } from "./connect/commands.ts";
import { addDesktopCommand } from "./desktop/commands.ts";
import { addHolderCommands } from "./holder/commands.ts";
import { createProgram, runProgram } from "./program.ts";
import { addProxyCommand } from "./proxy/commands.ts";
import { addRegistryCommands } from "./registry/commands.ts";
import { addResolverCommands } from "./resolver/commands.ts";
import { addSandboxCommand } from "./sandbox/commands.ts";

// These modules only declare commands. Each action imports its implementation when it runs.
const program = createProgram();
addResolverCommands(program);
addProxyCommand(program);
addConnectCommand(program);
addDesktopCommand(program);
addHolderCommands(program);
addRegistryCommands(program);
addAdminCommands(program);
addPrincipalCommands(program);
addSandboxCommand(program);

await runProgram(program, process.argv.slice(2));
