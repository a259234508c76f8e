apiVersion: v1
kind: Pod
metadata:
  name: {{.Name}}-0
  labels: {app: {{.Name}}}
{{- template "running"}}
---
apiVersion: v1
kind: Service
metadata: {name: {{.Name}}}
spec:
  selector: {app: {{.Name}}}
  ports: [{port: {{.Port}}}]
