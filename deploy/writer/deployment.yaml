apiVersion: apps/v1
kind: Deployment
metadata:
  name: evocp-writer
  labels:
    app.kubernetes.io/name: evocp-writer
spec:
  # Never two at once: the outcomes' volume mounts on one node.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: evocp-writer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: evocp-writer
    spec:
      # The Service `evocp` would otherwise put EVOCP_PORT=tcp://... among the settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        # Kubernetes applies this to the outcomes' volume, but by default not to the store's.
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: evocp
          image: evocp:0.3.0
          env:
            - name: EVOCP_ADMIN_TOKEN_FILE
              value: /tokens/admin
            - name: EVOCP_OUTCOME_TOKEN_FILE
              value: /tokens/outcome
            - name: EVOCP_OUTCOMES
              value: /outcomes
          ports:
            - name: http
              containerPort: 8000
          # On an empty volume, it trains the starter models before it listens.
          startupProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 500m
              memory: 768Mi
            limits:
              memory: 2560Mi # The server's most, with a training job and a fit beside it.
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - name: store
              mountPath: /models
            - name: outcomes
              mountPath: /outcomes
            - name: tokens
              mountPath: /tokens
              readOnly: true
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: store
          persistentVolumeClaim:
            claimName: evocp-store
        - name: outcomes
          persistentVolumeClaim:
            claimName: evocp-outcomes
        - name: tokens
          secret:
            secretName: evocp-tokens
        - name: tmp
          emptyDir:
            sizeLimit: 256Mi
