# The Cluster API providers, as clusterctl records them.
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Provider
metadata: { name: cluster-api, namespace: capi-system }
providerName: cluster-api
type: CoreProvider
version: v1.14.0
---
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Provider
metadata: { name: infrastructure-aws, namespace: capa-system }
providerName: aws
type: InfrastructureProvider
version: v2.11.1
