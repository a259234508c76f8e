# kubectl kafka serve, with kafka-websocket's port and folder. docs/install.md shows how to run it.
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
ARG TARGETOS TARGETARCH
ARG VERSION=v0.0.0-dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY Makefile ./
COPY cmd cmd
COPY pkg pkg
COPY plugins plugins
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION=$VERSION

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/kubectl-kafka /usr/local/bin/
COPY LICENSE /
WORKDIR /opt/kafka-websocket
COPY docs/examples/conf conf
USER 65532:65532
# As variables, these hold when arguments replace CMD, and flags still win over them.
ENV KUBECTL_KAFKA_ADDRESS=0.0.0.0 KUBECTL_KAFKA_CONFIG_DIR=conf
EXPOSE 7080
ENTRYPOINT ["/usr/local/bin/kubectl-kafka"]
CMD ["serve"]
