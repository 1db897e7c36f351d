import { type Condition, defineResource, type ObjectOf, typed } from "@kubeloom/api";

interface WidgetFields {
  spec: {
    pool: string;
    replicas: number;
    image: string;
    ports: { name: string; port: number }[];
    env: { name: string; value: string }[];
  };
  status: { phase: string; readyReplicas: number; conditions: Condition[] };
}

/** With no status subresource, one write stores a whole object. */
export const Widget = defineResource({
  apiVersion: "bench.kubeloom.dev/v1",
  kind: "Widget",
  plural: "widgets",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<WidgetFields>(),
});
export type Widget = ObjectOf<typeof Widget>;

/** Each pool, and each `app` label, has this share of the widgets. */
export const distinctKeys = 1000;
