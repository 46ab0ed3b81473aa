apiVersion: apps/v1
kind: Deployment
metadata:
  name: rigproof
spec:
  # No `replicas`: the autoscaler owns that number.
  selector:
    matchLabels:
      app.kubernetes.io/name: rigproof
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rigproof
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "3000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # More than RIGPROOF_DRAIN_SECONDS and RIGPROOF_SHUTDOWN_SECONDS together.
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rigproof
          image: rigproof
          ports:
            - name: http
              containerPort: 3000
          env:
            # Time for the Service to stop sending requests here.
            - name: RIGPROOF_DRAIN_SECONDS
              value: "5"
            - name: RIGPROOF_TOKEN
              valueFrom:
                secretKeyRef:
                  name: rigproof
                  key: token
                  optional: true
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            limits:
              cpu: "2"
              memory: 2Gi
          startupProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
