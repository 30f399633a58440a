apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../worker]
nameSuffix: -coordinator
labels:
  - { pairs: { app.kubernetes.io/component: coordinator }, includeSelectors: true }
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: ninefold }
      spec:
        replicas: 2
        template:
          spec:
            containers:
              - name: worker
                args: [worker, coordinator]
                resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 2Gi } }
