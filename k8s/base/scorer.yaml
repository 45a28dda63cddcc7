apiVersion: apps/v1
kind: Deployment
metadata:
  name: newsdedup-scorer
spec:
  replicas: 1 # for more, make the claim below ReadWriteMany
  strategy: {type: Recreate} # a rolling update would wait for a spare GPU
  progressDeadlineSeconds: 3600
  selector:
    matchLabels: {app.kubernetes.io/component: scorer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: scorer}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: newsdedup
          image: newsdedup-models
          args: [scorer]
          env:
            - {name: NEWSDEDUP_MODEL, value: structbert}
            - {name: NEWSDEDUP_DEVICE, value: cuda}
            - {name: NEWSDEDUP_SCORER_HTTP, value: "0.0.0.0:8500"}
            - name: NEWSDEDUP_SCORER_TOKEN
              valueFrom:
                secretKeyRef: {name: newsdedup-scorer, key: token, optional: true}
          ports:
            - {name: http, containerPort: 8500}
          # The port opens once the model is downloaded and checked.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 6Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
          volumeMounts:
            - {name: models, mountPath: /models}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: newsdedup-scorer}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: newsdedup-scorer
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: newsdedup-scorer
spec:
  selector: {app.kubernetes.io/component: scorer}
  ports:
    - {name: http, port: 8500, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: newsdedup-scorer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: scorer}
