const width = 30;

export interface Progress extends Disposable {
  /** Counts one more node as finished. */
  advance(): void;
  /** Runs `write`, whose lines then stand above the bar. */
  above(write: () => void): void;
}

/** A bar on the last line of a terminal. Anywhere else it draws nothing. */
export function startProgress(total: number): Progress {
  const stream = process.stderr;
  let done = 0;
  let visible = false;
  const erase = () => {
    if (visible) stream.write("\r\x1b[K");
    visible = false;
  };
  const draw = () => {
    const filled = Math.floor((width * done) / total);
    const bar = `[${"#".repeat(filled).padEnd(width, "-")}] ${done}/${total} nodes`;
    // A line that wraps could not be erased.
    stream.write(`\r${bar.slice(-((stream.columns || 80) - 1))}\x1b[K`);
    visible = true;
  };
  const wanted = stream.isTTY && process.env.TERM !== "dumb" && total > 0;
  if (wanted) draw();
  return {
    advance() {
      done++;
      if (wanted) draw();
    },
    above(write) {
      erase();
      write();
      if (wanted) draw();
    },
    [Symbol.dispose]: erase,
  };
}
