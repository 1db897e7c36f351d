import { defineResource, type KubeObject, type ObjectOf, typed } from "@kubeloom/api";

export const Widget = defineResource({
  apiVersion: "soak.kubeloom.dev/v1",
  kind: "Widget",
  plural: "widgets",
  scope: "Namespaced",
  schema: typed<{ spec: { value: number; text: string }; status?: { value: number } }>(),
});
export type Widget = ObjectOf<typeof Widget>;

export interface Snapshot {
  readonly leader: boolean;
  readonly heapBytes: number;
  readonly relists: number;
  readonly reconnects: number;
  /** Absent before the first sync. */
  readonly objects: readonly KubeObject[] | undefined;
}

export type Message =
  /** `at` is on the machine's monotonic clock, which all its processes share. */
  | { readonly type: "started" | "ended"; readonly key: string; readonly at: number }
  | { readonly type: "snapshot"; readonly snapshot: Snapshot };

export const now = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;
