apiVersion: v1
kind: Service
metadata:
  name: evocp
  labels:
    app.kubernetes.io/name: evocp
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: evocp
  ports:
    - name: http
      port: 80
      targetPort: http
