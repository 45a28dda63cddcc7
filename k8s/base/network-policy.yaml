# Whatever is not listed here is refused. Probes come from the node, which is always let in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: newsdedup
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: newsdedup}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: # Prometheus
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 6066}, {port: 8500}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: newsdedup-workers
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [intake, decider]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 9092, endPort: 9098}] # Kafka
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: scorer}
      ports: [{port: 8500}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: newsdedup-scorer
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: scorer}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: decider}
      ports: [{port: 8500}]
  egress:
    - to: # the model's download; remove it once the cache is filled
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16]
      ports: [{port: 443}]
