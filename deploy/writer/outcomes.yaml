# The outcome log. Only the writer mounts it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: evocp-outcomes
  labels:
    app.kubernetes.io/name: evocp-writer
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 2Gi
