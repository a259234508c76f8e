apiVersion: v1
kind: Namespace
metadata: {name: {{namespace}}}
---
apiVersion: v1
kind: Node
metadata: {name: node}
status:
  addresses: [{type: InternalIP, address: {{.IP}}}]
  daemonEndpoints: {kubeletEndpoint: {Port: {{.Port}}}}
