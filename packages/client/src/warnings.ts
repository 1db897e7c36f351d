const remembered = 1000;

/** A function that passes on each warning in a `Warning` header, unless it is among the last thousand seen. */
export function warningReporter(warn: (message: string) => void): (header: string) => void {
  const seen = new Set<string>();
  return (header) => {
    // Node reads a byte for each character, and the server writes UTF-8.
    const text = Buffer.from(header, "latin1").toString();
    for (const [, quoted = ""] of text.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      const isNew = !seen.delete(quoted);
      seen.add(quoted);
      const [oldest = ""] = seen;
      if (seen.size > remembered) seen.delete(oldest);
      if (isNew) warn(quoted.replace(/\\(.)/g, "$1"));
    }
  };
}
