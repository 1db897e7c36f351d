import type { LogFields, Logger } from "@kubeloom/api";

/** The logger of an operator that was given none: JSON lines on standard error, from `info` up. */
export function stderrLogger(bound: LogFields = {}): Logger {
  const at = (level: string) => (fields: LogFields, msg: string) => {
    const line = { level, time: new Date().toISOString(), ...bound, ...fields, msg };
    process.stderr.write(`${JSON.stringify(line)}\n`);
  };
  return {
    debug: () => {},
    info: at("info"),
    warn: at("warn"),
    error: at("error"),
    child: (fields) => stderrLogger({ ...bound, ...fields }),
  };
}
