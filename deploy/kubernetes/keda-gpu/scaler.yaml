# GPU workers start only for a backlog that is worth their start.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: ninefold-perception-gpu
spec:
  scaleTargetRef: { name: ninefold-perception-gpu }
  minReplicaCount: 0
  maxReplicaCount: 4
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
        targetQueryValue: "512"
        activationTargetQueryValue: "256"
