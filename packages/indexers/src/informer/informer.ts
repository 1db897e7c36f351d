type ObjectEvent = "add" | "update" | "delete";
type StateEvent = "error" | "connect";

/** What client-node's `makeInformer` returns, in 1.4 and 2.x. A `ListWatch` is one too. */
export interface Informer {
  on(event: ObjectEvent, listener: (object: object) => void): void;
  on(event: StateEvent, listener: (error?: unknown) => void): void;
  off(event: ObjectEvent, listener: (object: object) => void): void;
  off(event: StateEvent, listener: (error?: unknown) => void): void;
  list(): readonly object[];
  start(): Promise<void>;
  stop(): Promise<void>;
}

// client-node's types keep these two fields private, and it offers no other way to learn them.

export function labelSelectorOf(informer: Informer): string {
  return "labelSelector" in informer && typeof informer.labelSelector === "string"
    ? informer.labelSelector
    : "";
}

export function wasStopped(informer: Informer): boolean {
  return "stopped" in informer && informer.stopped === true;
}
