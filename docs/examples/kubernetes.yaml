# kubectl kafka serve as a service beside a Strimzi cluster called my-cluster. Before you apply this in its namespace:
#   1. build the Dockerfile, push the image where your nodes can pull it, and name it below;
#   2. give the Secret a token, such as the output of `openssl rand -hex 32`. Without one the server refuses to start.
apiVersion: v1
kind: Secret
metadata:
  name: kafka-gateway
stringData:
  token: ""
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kafka-gateway
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kafka-gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kafka-gateway
    spec:
      # Inside the cluster the brokers can be dialled directly, so the pod needs no rights in Kubernetes.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: serve
          image: kubectl-kafka:local
          env:
            - name: KUBECTL_KAFKA_BROKER
              value: my-cluster-kafka-bootstrap:9092
            # A file, because it is read again when the Secret changes.
            - name: KUBECTL_KAFKA_SERVE_TOKEN_FILE
              value: /run/secrets/kafka-gateway/token
          ports:
            - name: http
              containerPort: 7080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: token
              mountPath: /run/secrets/kafka-gateway
              readOnly: true
      volumes:
        - name: token
          secret:
            secretName: kafka-gateway
---
apiVersion: v1
kind: Service
metadata:
  name: kafka-gateway
spec:
  selector:
    app.kubernetes.io/name: kafka-gateway
  ports:
    - name: http
      port: 7080
      targetPort: http
