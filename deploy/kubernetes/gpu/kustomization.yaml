apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../worker]
nameSuffix: -perception-gpu
labels:
  - { pairs: { app.kubernetes.io/component: perception-gpu }, includeSelectors: true }
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: ninefold }
      spec:
        template:
          spec:
            tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
            containers:
              - name: worker
                image: ninefold-cuda
                args: [worker, perception, --device, cuda]
                resources: { requests: { cpu: 8, memory: 8Gi }, limits: { memory: 16Gi, nvidia.com/gpu: 1 } }
