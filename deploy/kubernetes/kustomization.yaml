# Everything. Leave out what your cluster lacks, and set the images and the settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: ninefold
resources: [base, keda, gpu, keda-gpu, monitoring]
images:
  - { name: ninefold, newName: registry.example/ninefold, newTag: 0.2.0 }
  - { name: ninefold-cuda, newName: registry.example/ninefold, newTag: 0.2.0-cuda }
configMapGenerator:
  - name: ninefold
    literals:
      - NINEFOLD_WORK_URL=s3://my-bucket/ninefold
      - AWS_REGION=us-east-1
      # Compressed archives show as backlog only as far as they are staged, and the scalers go by that.
      - NINEFOLD_STAGING_LIMIT=32768
