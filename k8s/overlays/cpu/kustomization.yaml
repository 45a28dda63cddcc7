# For a cluster with no GPU: no scorer and no model. The judge decides unsure pairs too.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base

patches:
  - target: {name: newsdedup-scorer}
    patch: |
      apiVersion: v1
      kind: Any
      metadata: {name: any}
      $patch: delete
  - patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: newsdedup-decider, namespace: newsdedup}
      spec:
        template:
          spec:
            containers:
              - name: newsdedup
                env:
                  - {name: NEWSDEDUP_MODEL, $patch: delete}
                  - {name: NEWSDEDUP_SCORER_TOKEN, $patch: delete}
