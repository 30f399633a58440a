# For the Prometheus Operator. The dashboards and the alerts know a worker by its `role`.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: ninefold
  # kube-prometheus-stack takes only the PodMonitors that carry the name of its Helm release.
  labels: { release: kube-prometheus-stack }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: ninefold }
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: role }
