import { createProgram, runProgram } from "./program.ts";
import { addFindCommand } from "./resolver/find-command.ts";
import { runFind } from "./resolver/run-find.ts";

const program = createProgram();
addFindCommand(program, runFind);

await runProgram(program, process.argv.slice(2));
