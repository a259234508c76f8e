{{/* The secret's name has a prefix, as with the user operator's secretPrefix, so only the status leads to it. */ -}}
apiVersion: v1
kind: Secret
metadata: {name: kafka-{{.Name}}}
stringData:
  {{- range $key, $value := .Secret}}
  {{$key}}: {{quote $value}}
  {{- end}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: {{.Name}}
  labels: {strimzi.io/cluster: {{cluster}}}
spec:
  authentication: {type: {{.Type}}}
status:
  conditions: [{type: Ready, status: "True"}]
  secret: kafka-{{.Name}}
  username: {{.Principal}}
