# The four services and the migration. The servers are yours, and so is the Secret `ninefold`; see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [ingest, perception, solver, coordinator, migrate.yaml]
