import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@kubeloom/api";
import { warn } from "../errors.ts";
import { type Informer, wasStopped } from "./informer.ts";

const firstRetryMs = 250;
const longestRetryMs = 30_000;
const stopIntervalMs = 100;
/** Longer than the API server lets a list run, plus the longest pause that client-node makes before a watch. */
const stopPatienceMs = 120_000;

export interface StartInformerOptions {
  /** Stops the informer. */
  readonly signal?: AbortSignal;
  /** Hears of each failure after the start; the informer is then restarted. Default: `process.emitWarning`. */
  readonly onError?: (error: Error) => void;
}

export interface RunningInformer extends AsyncDisposable {
  stop(): Promise<void>;
}

/**
 * Starts a client-node informer and keeps it running. Unlike its own `start`, this rejects if the first list or
 * watch fails, so that a refusal cannot pass for an empty cluster. After any later failure it is started again.
 */
export async function startInformer(
  informer: Informer,
  { signal, onError = warn }: StartInformerOptions = {},
): Promise<RunningInformer> {
  signal?.throwIfAborted();
  let state: "connected" | "failed" | "stopped" = "connected";
  let retry: NodeJS.Timeout | undefined;
  let retryMs = firstRetryMs;
  let lastStart = performance.now();
  let failFirstStart: ((error: unknown) => void) | undefined;

  function start(): Promise<void> {
    state = "connected";
    lastStart = performance.now();
    return informer.start().catch(failed);
  }

  function failed(error: unknown): void {
    if (state !== "connected") return;
    state = "failed";
    if (failFirstStart) return failFirstStart(error);
    // The informer's own `stop` is reported as an error too.
    if (wasStopped(informer)) return queueMicrotask(() => void stop());
    if (performance.now() - lastStart > longestRetryMs) retryMs = firstRetryMs;
    retry = setTimeout(
      () => void (wasStopped(informer) ? stop() : start()),
      retryMs * (1 + Math.random() / 4),
    );
    retryMs = Math.min(2 * retryMs, longestRetryMs);
    onError(error instanceof Error ? error : new Error(messageOf(error), { cause: error }));
  }

  async function stop(): Promise<void> {
    if (state === "stopped") return;
    const isActive = state === "connected";
    state = "stopped";
    clearTimeout(retry);
    informer.off("error", failed);
    signal?.removeEventListener("abort", aborted);
    await (isActive ? stopForGood(informer) : informer.stop());
  }

  function aborted(): void {
    if (failFirstStart) failFirstStart(signal?.reason);
    else void stop();
  }

  informer.on("error", failed);
  signal?.addEventListener("abort", aborted);
  try {
    await new Promise<void>((resolve, reject) => {
      failFirstStart = reject;
      void start().then(() => {
        failFirstStart = undefined;
        resolve();
      });
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop, [Symbol.asyncDispose]: stop };
}

/**
 * An informer that is stopped during a list still opens its watch afterwards, and says nothing when it does.
 * So stopping is repeated until it reports that a request has ended, or someone starts it anew.
 */
async function stopForGood(informer: Informer): Promise<void> {
  const repeat = setInterval(() => void informer.stop(), stopIntervalMs).unref();
  const ended = new Promise<void>((resolve) => {
    const patience = setTimeout(end, stopPatienceMs).unref();
    function end(): void {
      clearInterval(repeat);
      clearTimeout(patience);
      // Not now: the informer is walking its listeners, and would skip one.
      queueMicrotask(() => {
        informer.off("error", end);
        informer.off("connect", end);
        resolve();
      });
    }
    informer.on("error", end);
    informer.on("connect", end);
  });
  await informer.stop();
  await Promise.race([ended, delay(stopIntervalMs)]);
}
