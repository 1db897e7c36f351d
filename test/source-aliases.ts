import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Points `@kubeloom/*` imports at the sources, so that a test sees an edit without a build. */
export const sourceAliases = [
  { find: /^@kubeloom\/operator$/, replacement: `${root}apps/operator/src/index.ts` },
  { find: /^@kubeloom\/([^/]+)$/, replacement: `${root}packages/$1/src/index.ts` },
  { find: /^@kubeloom\/([^/]+)\/(.+)$/, replacement: `${root}packages/$1/src/$2.ts` },
];
