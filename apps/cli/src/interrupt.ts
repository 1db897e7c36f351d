/** Aborted by the first Ctrl-C or SIGTERM. A second one ends the process at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (name: NodeJS.Signals) => {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    controller.abort(new Error(`interrupted by ${name}`));
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}
