# The store. The writer and the replicas run on any node, so its class must be ReadWriteMany, with
# file locks that work. User 10001 must be able to write to it; until then the writer is not ready.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: evocp-store
  labels:
    app.kubernetes.io/name: evocp
spec:
  accessModes:
    - ReadWriteMany
  resources:
    requests:
      storage: 5Gi
