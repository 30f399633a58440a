apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../worker]
nameSuffix: -solver
labels:
  - { pairs: { app.kubernetes.io/component: solver }, includeSelectors: true }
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
                args: [worker, solver]
                resources: { requests: { cpu: 1, memory: 128Mi }, limits: { memory: 512Mi } }
