apiVersion: apps/v1
kind: Deployment
metadata:
  name: ninefold
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: ninefold }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ninefold }
    spec:
      # A worker hands back what it holds within 15 seconds of SIGTERM.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # A Service named ninefold-something would otherwise add NINEFOLD_* variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: ninefold
          env:
            - { name: NINEFOLD_LISTEN, value: "0.0.0.0:9464" }
            # Without a limit on CPU, it would start a thread for each of the node's cores.
            - name: NINEFOLD_JOBS
              valueFrom: { resourceFieldRef: { resource: requests.cpu } }
          envFrom:
            - configMapRef: { name: ninefold }
            - secretRef: { name: ninefold }
          ports: [{ name: metrics, containerPort: 9464 }]
          startupProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, timeoutSeconds: 5 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
