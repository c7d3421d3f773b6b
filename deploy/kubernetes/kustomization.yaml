# PostgreSQL, Redis, S3 and the ingress are yours. The Secret `deskhand` holds the settings: see docs/operate/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, worker.yaml]
images:
  - {name: deskhand, newName: deskhand, newTag: 0.1.0}
