apiVersion: v1
kind: Namespace
metadata: {name: {{.Namespace}}}
{{- range .IDs}}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{cluster}}-kafka-{{.}}
  namespace: {{$.Namespace}}
  labels: {strimzi.io/cluster: {{cluster}}, strimzi.io/kind: Kafka, strimzi.io/name: {{cluster}}-kafka}
{{- template "running"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{cluster}}-zookeeper-{{.}}
  namespace: {{$.Namespace}}
  labels: {strimzi.io/cluster: {{cluster}}, strimzi.io/kind: Kafka, strimzi.io/name: {{cluster}}-zookeeper}
{{- template "running"}}
{{- end}}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata: {name: {{cluster}}, namespace: {{.Namespace}}}
spec:
  kafka:
    replicas: {{len .IDs}}
    storage: {type: ephemeral}
    listeners: [{name: plain, port: 9092, type: internal, tls: false}]
  zookeeper:
    replicas: {{len .IDs}}
    storage: {type: ephemeral}
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "True"}]
