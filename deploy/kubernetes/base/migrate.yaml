# Workers wait, and are not ready, until it has run. It removes itself, so that the next release can apply it again.
apiVersion: batch/v1
kind: Job
metadata:
  name: ninefold-migrate
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 120
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: migrate
          image: ninefold
          args: [migrate]
          envFrom: [{ secretRef: { name: ninefold } }]
          resources: { requests: { cpu: 100m, memory: 64Mi }, limits: { memory: 256Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
