apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: newsdedup-decider
spec:
  replicas: 2 # one for each shard, and a standby
  serviceName: newsdedup-decider
  podManagementPolicy: Parallel # a long recovery must not hold the other pod back
  selector:
    matchLabels: {app.kubernetes.io/component: decider}
  template:
    metadata:
      labels: {app.kubernetes.io/component: decider}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: decider}
      containers:
        - name: newsdedup
          image: newsdedup
          args: [serve, --role, decider]
          envFrom:
            - configMapRef: {name: newsdedup}
          env:
            - {name: NEWSDEDUP_DATA_DIR, value: /data/state}
            - {name: NEWSDEDUP_MODEL, value: "http://newsdedup-scorer:8500"}
            - name: NEWSDEDUP_SCORER_TOKEN
              valueFrom:
                secretKeyRef: {name: newsdedup-scorer, key: token, optional: true}
          ports:
            - {name: http, containerPort: 6066}
          # /live passes during a recovery and a wait for the scorer; /ready waits for the recovery.
          startupProbe:
            httpGet: {path: /live, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /live, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 30Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: newsdedup-decider
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: decider}
  ports:
    - {name: http, port: 6066, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: newsdedup-decider
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: decider}
