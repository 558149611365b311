const words = process.argv.slice(2);

// Neither loads the other: the command starts quickly, and the server keeps its own handling of signals.
if (words.every((word) => word === "serve" || word === "--dev")) {
  const { runServer } = await import("./interfaces/cli/server-commands");
  await runServer({ isDevelopment: words.includes("--dev") });
} else {
  const { runProgram } = await import("./interfaces/cli/program");
  const { namedCommands } = await import("./interfaces/cli/commands");
  await runProgram(words, namedCommands);
}

export {};
