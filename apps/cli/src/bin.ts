#!/usr/bin/env node
import { messageOf } from "@kubeloom/api";
import { printable } from "./output.ts";
import { createProgram } from "./program.ts";

// A reader such as `head` may stop reading, which is no failure of ours.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.stderr.write(`error: ${messageOf(error).split("\n").map(printable).join("\n")}\n`);
  process.exitCode = 1;
}
