import { Node } from "@kubeloom/api/core";
import { type ClusterClient, connect } from "@kubeloom/client";
import { type ControlPlane, startControlPlane } from "@kubeloom/testing";
import { storeNodes } from "./data/nodes.ts";
import { Widget } from "./data/widget.ts";
import { storeWidgets } from "./data/widgets.ts";

export interface Fixture extends AsyncDisposable {
  readonly plane: ControlPlane;
  readonly client: ClusterClient;
  readonly kubectl: () => string;
  /** Each stores its objects when it is first called. */
  withNodes(): Promise<void>;
  withWidgets(): Promise<void>;
}

export async function startFixture(seed: number): Promise<Fixture> {
  const plane = await startControlPlane({ resources: [Widget], onProgress: console.error });
  const client = await connect({ kubeconfig: plane.kubeconfig });
  const storeOnce = (resource: typeof Node | typeof Widget, count: number, store: typeof storeNodes) => {
    const storeAll = async () => {
      console.error(`Storing ${count} ${resource.plural}`);
      await store(client, count, seed);
      const bytes = JSON.stringify(await client.list<Node | Widget>(resource)).length;
      console.error(`  ${Math.round(bytes / count)} bytes each`);
    };
    let stored: Promise<void> | undefined;
    return () => (stored ??= storeAll());
  };
  return {
    plane,
    client,
    kubectl() {
      if (plane.binaries.kubectl) return plane.binaries.kubectl;
      throw new Error(`there is no kubectl beside ${plane.binaries.kubeApiserver}`);
    },
    withNodes: storeOnce(Node, 5000, storeNodes),
    withWidgets: storeOnce(Widget, 20_000, storeWidgets),
    [Symbol.asyncDispose]: () => plane.stop(),
  };
}
