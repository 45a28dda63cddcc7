# What all three workloads have in common. The target in kustomization.yaml overrides this kind and name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-workload
spec:
  template:
    spec:
      # Kubernetes would add variables such as NEWSDEDUP_SCORER_PORT, and an unknown setting stops the start.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: newsdedup
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
