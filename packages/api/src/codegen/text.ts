const invisible = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** A value as a TypeScript literal. */
export function literal(value: unknown): string {
  return JSON.stringify(value).replace(
    invisible,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function propertyName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : literal(name);
}

/** The letters and digits of any text as an identifier. Its capital keeps it clear of keywords. */
export function pascalCase(text: string): string {
  const words = text.match(/[A-Za-z0-9]+/g) ?? [];
  const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return /^[A-Z]/.test(name) ? name : `Kind${name}`;
}

/** A doc comment and its line break. The text can neither end it nor hold a directive such as `ts-ignore`. */
export function docComment(text: unknown, indent: string): string {
  if (typeof text !== "string" || text.trim() === "") return "";
  const lines = text
    .trim()
    .split("\n")
    .map((line) => line.replace(invisible, " ").replaceAll("*/", "*\\/").replaceAll("@", "\\@"));
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"]
    .map((line) => `${indent}${line}\n`)
    .join("");
}
