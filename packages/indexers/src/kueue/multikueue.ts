import { MultiKueueCluster, MultiKueueConfig } from "@kubeloom/api/kueue";
import { byField } from "../builders/fields.ts";
import { built, defineIndex, type Indexes } from "../index-function.ts";

export const multiKueueConfigIndexes: Indexes<MultiKueueConfig, "spec.multiKueueClusters"> = {
  "spec.multiKueueClusters": byField(MultiKueueConfig, "spec.clusters"),
};

type ClusterIndexes = Indexes<MultiKueueCluster, "spec.kubeconfigs" | "spec.clusterProfiles">;

interface ClusterSource {
  readonly kubeConfig?: { readonly location?: string };
  readonly clusterProfileRef?: { readonly name?: string };
}

/** {@link multiKueueClusterIndexes}, for a Kueue that runs in another namespace. */
export function defineMultiKueueClusterIndexes({
  namespace = "kueue-system",
}: { readonly namespace?: string } = {}): ClusterIndexes {
  const bySource = (field: keyof ClusterSource, nameOf: (source: ClusterSource) => string | undefined) =>
    defineIndex(
      MultiKueueCluster,
      built(["clusterSource", field, namespace], (cluster: MultiKueueCluster) => {
        const source =
          cluster.apiVersion === "kueue.x-k8s.io/v1beta1" ? cluster.spec : cluster.spec?.clusterSource;
        const name = source && nameOf(source);
        return name ? `${namespace}/${name}` : undefined;
      }),
    );
  return {
    "spec.kubeconfigs": bySource("kubeConfig", ({ kubeConfig }) => kubeConfig?.location),
    "spec.clusterProfiles": bySource("clusterProfileRef", ({ clusterProfileRef }) => clusterProfileRef?.name),
  };
}

/** By `kueue-system/<name>` of the Secret or ClusterProfile that leads to the cluster. */
export const multiKueueClusterIndexes: ClusterIndexes = defineMultiKueueClusterIndexes();
