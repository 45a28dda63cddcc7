apiVersion: apps/v1
kind: Deployment
metadata:
  name: both-workers
spec:
  template:
    spec:
      containers:
        - name: newsdedup
          env:
            - {name: NEWSDEDUP_SECURITY_PROTOCOL, value: SASL_SSL}
            - {name: NEWSDEDUP_SASL_MECHANISM, value: SCRAM-SHA-512}
            - {name: NEWSDEDUP_TLS_CA, value: /etc/kafka/ca.crt}
            - name: NEWSDEDUP_SASL_USERNAME
              valueFrom:
                secretKeyRef: {name: newsdedup-kafka, key: username}
            - name: NEWSDEDUP_SASL_PASSWORD
              valueFrom:
                secretKeyRef: {name: newsdedup-kafka, key: password}
          volumeMounts:
            - {name: kafka-ca, mountPath: /etc/kafka, readOnly: true}
      volumes:
        - name: kafka-ca
          secret:
            secretName: newsdedup-kafka
            items: [{key: ca.crt, path: ca.crt}]
