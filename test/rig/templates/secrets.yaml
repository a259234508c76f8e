apiVersion: v1
kind: Secret
metadata: {name: {{cluster}}-cluster-ca-cert}
stringData:
  ca.crt: {{quote .CA}}
---
apiVersion: v1
kind: Secret
metadata: {name: {{cluster}}-cluster-operator-certs}
stringData:
  cluster-operator.crt: {{quote .Operator.Cert}}
  cluster-operator.key: {{quote .Operator.Key}}
