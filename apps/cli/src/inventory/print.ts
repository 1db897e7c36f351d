import type { InventoryProblem } from "@kubeloom/inventory";
import { note, print, printable } from "../output.ts";
import type { InventoryOptions } from "./options.ts";

interface Result {
  readonly json: object;
  readonly text: () => string;
  readonly warnings: readonly InventoryProblem[];
}

/** In JSON, an absent value is `null` and warnings are sentences. Beside a table they go to standard error. */
export function printResult({ output }: InventoryOptions, { json, text, warnings }: Result): void {
  const messages = warnings.map(({ message }) => message);
  if (output === "json") {
    const lines = JSON.stringify({ ...json, warnings: messages }, (_, value: unknown) => value ?? null, 2);
    print(lines.replace(/[^\n -~]+/g, printable));
    return;
  }
  print(text());
  for (const message of messages) note(`warning: ${message}`);
}
