# The least that works, in place of expose.yaml. Changes are found by polling, and a cluster other than my-cluster must
# be named. To start while the Kafka's status has lost its node pools, kafkanodepools needs list as well.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubectl-kafka-least
rules:
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkas, kafkanodepools]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [create, get]
