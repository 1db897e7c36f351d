const newline = 0x0a;

/** Cuts a byte stream into lines, wherever its chunks begin and end. */
export class LineSplitter {
  #partial: Buffer[] = [];

  /** The lines that this chunk completes, without empty ones. */
  push(chunk: Buffer): string[] {
    const lines = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(newline, start)) >= 0; start = end + 1) {
      const line =
        this.#partial.length === 0
          ? chunk.toString("utf8", start, end)
          : Buffer.concat([...this.#partial.splice(0), chunk.subarray(start, end)]).toString();
      if (line) lines.push(line);
    }
    if (start < chunk.length) this.#partial.push(chunk.subarray(start));
    return lines;
  }

  /** Whether the stream has stopped in the middle of a line. */
  get midLine(): boolean {
    return this.#partial.length > 0;
  }
}
