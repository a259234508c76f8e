# Add to expose.yaml for TLS while the Kafka's status has no certificates, or while the CA's key is replaced.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubectl-kafka-cluster-ca
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [my-cluster-cluster-ca-cert]
    verbs: [get]
