apiVersion: apps/v1
kind: Deployment
metadata:
  name: evocp
  labels:
    app.kubernetes.io/name: evocp
spec:
  # No `replicas`: the autoscaler owns the number, and each apply would reset it.
  selector:
    matchLabels:
      app.kubernetes.io/name: evocp
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 25%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: evocp
    spec:
      # The Service's name would otherwise put EVOCP_PORT=tcp://... among the settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The pause before the stop, the server's 25 s for requests in flight, and a margin.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: evocp
          # The store is the image's own /models, so every replica has the same versions.
          image: evocp:0.3.0
          ports:
            - name: http
              containerPort: 8000
          startupProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive until every node has dropped this pod from the Service.
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 500m
              memory: 320Mi
            limits:
              memory: 1280Mi # For one worker with the default EVOCP_MAX_HELD_BYTES, and a workbook.
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        # Needed only where EVOCP_WORKERS is above 1: the workers share their metrics here.
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
