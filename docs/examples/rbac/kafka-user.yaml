# Add to expose.yaml for --kafka-user my-user. The secret is the one that the KafkaUser's status names.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubectl-kafka-user
rules:
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkausers]
    resourceNames: [my-user]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [my-user]
    verbs: [get]
