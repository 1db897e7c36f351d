import { readFileSync } from "node:fs";

export interface CodeBlock {
  readonly code: string;
  readonly line: number;
  /** The file that its first line names in a comment, such as `// src/fleet.ts`. */
  readonly file: string | undefined;
}

export function codeBlocks(page: string, language: string): CodeBlock[] {
  const text = readFileSync(page, "utf8");
  return [...text.matchAll(/^( *)```(\w+)\n([^]*?)^\1```/gm)]
    .filter((match) => match[2] === language)
    .map(({ 3: code = "", index }) => ({
      code,
      line: text.slice(0, index).split("\n").length,
      file: /^\/\/ ([\w./-]+\.ts)\n/.exec(code)?.[1],
    }));
}
