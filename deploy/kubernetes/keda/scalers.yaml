# The backlog counts work in progress, so a stage shrinks only as it drains. A worker that is removed anyway hands its
# batches back. Each target is the number of batches that justifies one more worker.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: ninefold
spec:
  secretTargetRef: [{ parameter: connection, name: ninefold, key: DATABASE_URL }]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: ninefold-perception
spec:
  scaleTargetRef: { name: ninefold-perception }
  minReplicaCount: 0
  maxReplicaCount: 50
  pollingInterval: 15
  cooldownPeriod: 300
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: { scaleDown: { stabilizationWindowSeconds: 120 } }
  triggers:
    - type: postgresql
      authenticationRef: { name: ninefold }
      metadata:
        query: SELECT tasks FROM backlog WHERE stage = 'perception'
        targetQueryValue: "32"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: ninefold-solver
spec:
  scaleTargetRef: { name: ninefold-solver }
  minReplicaCount: 1
  maxReplicaCount: 8
  pollingInterval: 15
  cooldownPeriod: 300
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: { scaleDown: { stabilizationWindowSeconds: 120 } }
  triggers:
    - type: postgresql
      authenticationRef: { name: ninefold }
      metadata:
        query: SELECT tasks FROM backlog WHERE stage = 'solver'
        targetQueryValue: "16"
