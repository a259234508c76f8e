# Add to expose.yaml for --controllers. The operator's certificate is a Kafka super user: grant it with care.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubectl-kafka-controllers
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [my-cluster-cluster-operator-certs, my-cluster-cluster-ca-cert]
    verbs: [get]
