# Signs the workers and KEDA in to Kafka with SCRAM-SHA-512 over TLS.
# It needs a Secret `newsdedup-kafka` with the keys username, password and ca.crt.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - trigger-authentication.yaml

patches:
  - path: workers.yaml
    target: {kind: Deployment|StatefulSet, name: newsdedup-(intake|decider)}
  - target: {kind: ScaledObject}
    patch: |
      - {op: add, path: /spec/triggers/0/metadata/sasl, value: scram_sha512}
      - {op: add, path: /spec/triggers/0/metadata/tls, value: enable}
      - {op: add, path: /spec/triggers/0/authenticationRef, value: {name: newsdedup-kafka}}
