apiVersion: v1
kind: Namespace
metadata:
  name: newsdedup
  labels:
    pod-security.kubernetes.io/enforce: restricted
