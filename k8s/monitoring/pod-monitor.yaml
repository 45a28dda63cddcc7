apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: newsdedup
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: newsdedup}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: 30s}
