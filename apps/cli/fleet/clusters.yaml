# The fleet's clusters, as Open Cluster Management lists them, and the rules that choose among them.
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: berlin
  labels: { env: prod, region: eu }
spec: { hubAcceptsClient: true }
status:
  allocatable: { cpu: "96", memory: 384Gi }
  conditions:
    - type: ManagedClusterConditionAvailable
      status: "True"
      reason: Available
      message: ""
      lastTransitionTime: "2027-01-01T00:00:00Z"
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: dublin
  labels: { env: prod, region: eu }
spec: { hubAcceptsClient: true }
status:
  allocatable: { cpu: "64", memory: 256Gi }
  conditions:
    - type: ManagedClusterConditionAvailable
      status: "True"
      reason: Available
      message: ""
      lastTransitionTime: "2027-01-01T00:00:00Z"
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: ohio
  labels: { env: prod, region: us }
spec: { hubAcceptsClient: true }
status:
  allocatable: { cpu: "128", memory: 1Ti }
  conditions:
    - type: ManagedClusterConditionAvailable
      status: "True"
      reason: Available
      message: ""
      lastTransitionTime: "2027-01-01T00:00:00Z"
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: oregon
  labels: { env: staging, region: us }
spec: { hubAcceptsClient: true }
status:
  allocatable: { cpu: "16", memory: 64Gi }
  conditions:
    - type: ManagedClusterConditionAvailable
      status: "True"
      reason: Available
      message: ""
      lastTransitionTime: "2027-01-01T00:00:00Z"
---
# Two production clusters that are up. A cluster that is chosen stays chosen while it qualifies.
apiVersion: apps.open-cluster-management.io/v1
kind: PlacementRule
metadata: { name: checkout, namespace: shop }
spec:
  clusterReplicas: 2
  clusterSelector:
    matchLabels: { env: prod }
  clusterConditions:
    - { type: ManagedClusterConditionAvailable, status: "True" }
---
# The cluster with the most memory.
apiVersion: apps.open-cluster-management.io/v1
kind: PlacementRule
metadata: { name: training, namespace: ml }
spec:
  clusterReplicas: 1
  resourceHint: { type: memory, order: desc }
---
# One cluster, by name.
apiVersion: apps.open-cluster-management.io/v1
kind: PlacementRule
metadata: { name: preview, namespace: shop }
spec:
  clusters:
    - name: oregon
