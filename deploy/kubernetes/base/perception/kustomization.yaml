apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../worker]
nameSuffix: -perception
labels:
  - { pairs: { app.kubernetes.io/component: perception }, includeSelectors: true }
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
                args: [worker, perception, --device, cpu]
                resources: { requests: { cpu: 4, memory: 1Gi }, limits: { memory: 4Gi } }
