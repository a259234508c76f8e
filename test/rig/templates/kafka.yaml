{{range $pool, $nodes := .Pools -}}
apiVersion: {{$.API}}
kind: KafkaNodePool
metadata:
  name: {{$pool}}
  labels: {strimzi.io/cluster: {{cluster}}}
spec:
  replicas: {{len $nodes}}
  roles: &roles [{{if (index $nodes 0).Controller}}controller, {{end}}broker]
  storage: {type: ephemeral}
status:
  clusterId: {{$.ClusterID}}
  replicas: {{len $nodes}}
  roles: *roles
  nodeIds: [{{range $nodes}}{{.ID}}, {{end}}]
---
{{end -}}
apiVersion: {{.API}}
kind: Kafka
metadata:
  name: {{cluster}}
  annotations: {strimzi.io/kraft: enabled, strimzi.io/node-pools: enabled}
spec:
  kafka:
    authorization: {type: simple}
    listeners:
      {{- range .Listeners}}
      - name: {{.Name}}
        port: {{.PodPort}}
        type: internal
        tls: {{.TLS}}
        {{- if eq .Auth "custom"}}
        authentication: {type: custom, sasl: true, listenerConfig: {sasl.enabled.mechanisms: {{quote .Mechanism}}}}
        {{- else if .Auth}}
        authentication: {type: {{.Auth}}}
        {{- end}}
      {{- end}}
status:
  clusterId: {{.ClusterID}}
  observedGeneration: 1
  conditions: [{type: Ready, status: "True"}]
  kafkaNodePools: [{{range $pool, $nodes := .Pools}}{name: {{$pool}}}, {{end}}]
  listeners:
    {{- range .Listeners}}
    - name: {{.Name}}
      bootstrapServers: {{$.BootstrapName}}:{{.PodPort}}
      addresses: [{host: {{$.BootstrapName}}, port: {{.PodPort}}}]
      {{- if .TLS}}
      certificates: [{{quote $.CA}}]
      {{- end}}
    {{- end}}
