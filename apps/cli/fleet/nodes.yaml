# The hub's nodes, their Cluster API pools, and the policies that label them.
apiVersion: v1
kind: Node
metadata:
  name: general-1
  labels: { kubernetes.io/os: linux }
spec: { providerID: "aws:///eu-west-1a/i-0a01" }
---
apiVersion: v1
kind: Node
metadata:
  name: general-2
  labels: { kubernetes.io/os: windows }
spec: { providerID: "aws:///eu-west-1a/i-0a02" }
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: { kubernetes.io/os: linux }
spec: { providerID: "aws:///eu-west-1a/i-0b01" }
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: { name: general, namespace: fleet }
spec:
  clusterName: hub
  providerIDList:
    - aws:///eu-west-1a/i-0a01
    - aws:///eu-west-1a/i-0a02
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: { name: gpu, namespace: fleet }
spec:
  clusterName: hub
  providerIDList:
    - aws:///eu-west-1a/i-0b01
---
apiVersion: kubeloom.dev/v1alpha1
kind: NodePolicy
metadata: { name: gpu }
spec:
  machinePool: { namespace: fleet, name: gpu }
  labels: { example.com/accelerator: a100 }
---
apiVersion: kubeloom.dev/v1alpha1
kind: NodePolicy
metadata: { name: linux }
spec:
  os: linux
  labels: { example.com/patch-window: sunday }
