# For the Prometheus Operator. The dashboards and the alerts know a worker by its `role`.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: ninefold
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: ninefold }
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: role }
