// Scripts and agents run the tool commands in loops, so those are also built as one CommonJS file with nothing else in
// it. The same code as thirty ES modules takes half as long again.
import { nameIndexIn, runProgram } from "./program";
import { toolCommands } from "./tools/commands";

const words = process.argv.slice(2);
const everythingElse = "./main.js";

if (Object.hasOwn(toolCommands, words[nameIndexIn(words)] ?? "")) void runProgram(words, toolCommands);
else void import(everythingElse);
