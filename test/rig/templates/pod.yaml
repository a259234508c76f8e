{{define "spec"}}
spec:
  nodeName: node
  containers: [{name: main, image: none}]
{{- end}}
{{- define "running"}}
{{- template "spec"}}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
{{- end -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{.Node.Pod}}
  labels:
    strimzi.io/cluster: {{cluster}}
    strimzi.io/kind: Kafka
    strimzi.io/name: {{cluster}}-kafka
    strimzi.io/pool-name: {{.Node.Pool}}
    strimzi.io/broker-role: "true"
    strimzi.io/controller-role: "{{.Node.Controller}}"
{{- template "spec"}}
status:
  phase: Running
  conditions: [{type: Ready, status: "{{if .Ready}}True{{else}}False{{end}}"}]
  containerStatuses:
    - name: main
      image: none
      imageID: none
      ready: {{.Ready}}
      restartCount: {{.Node.Restarts}}
      state: {running: {startedAt: "2026-01-01T00:00:00Z"}}
