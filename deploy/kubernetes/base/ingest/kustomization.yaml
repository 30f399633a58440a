apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../worker]
nameSuffix: -ingest
labels:
  - { pairs: { app.kubernetes.io/component: ingest }, includeSelectors: true }
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: ninefold }
      spec:
        template:
          spec:
            containers:
              - name: worker
                args: [worker, ingest]
                resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 3Gi } }
