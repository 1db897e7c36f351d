# The operator fills in this object's status.
apiVersion: kubeloom.dev/v1alpha1
kind: FleetReport
metadata: { name: fleet }
