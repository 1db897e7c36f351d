import type { Logger } from "@kubeloom/api";

export const logLevels = ["debug", "info", "warn", "error"] as const;
export type LogLevel = (typeof logLevels)[number];

/** JSON lines on standard error. */
export async function createLogger(level: LogLevel): Promise<Logger> {
  const { pino } = await import("pino");
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino<never>(
    { level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters },
    process.stderr,
  );
}
