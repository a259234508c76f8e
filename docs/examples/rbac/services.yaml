# Add to expose.yaml for --forward, and for a schema registry given as svc/NAME:PORT.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubectl-kafka-services
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [create, get]
