# A Kueue Workload that waits for capacity: config, check, Workload, request.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ProvisioningRequestConfig
metadata: { name: gpu-capacity }
spec: { provisioningClassName: check-capacity.autoscaling.x-k8s.io }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: { name: gpus }
spec:
  controllerName: kueue.x-k8s.io/provisioning-request
  parameters: { apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: gpu-capacity }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: { name: finetune, namespace: ml }
spec: { queueName: research }
status:
  admissionChecks:
    - { name: gpus, state: Pending, message: "", lastTransitionTime: "2027-01-01T00:00:00Z" }
---
apiVersion: autoscaling.x-k8s.io/v1
kind: ProvisioningRequest
metadata:
  name: finetune-gpus-1
  namespace: ml
  ownerReferences:
    # The server needs a uid here, but the index goes by name.
    - { apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, name: finetune, uid: finetune }
spec: { provisioningClassName: check-capacity.autoscaling.x-k8s.io }
