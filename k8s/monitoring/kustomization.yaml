# For the Prometheus Operator, and for a Grafana whose sidecar loads labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: newsdedup
resources:
  - pod-monitor.yaml
  - alerts.yaml

configMapGenerator:
  - name: newsdedup-dashboard
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}

labels:
  # kube-prometheus-stack takes only the monitors and rules that carry the name of its Helm release.
  - pairs: {release: kube-prometheus-stack}
