apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: newsdedup-kafka
  namespace: newsdedup
spec:
  secretTargetRef:
    - {parameter: username, name: newsdedup-kafka, key: username}
    - {parameter: password, name: newsdedup-kafka, key: password}
    - {parameter: ca, name: newsdedup-kafka, key: ca.crt}
