# The source of dist/kafka.yaml, and the list of the platforms that are released.
# `make dist` fills in the version, and each archive's address and checksum.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: kafka
spec:
  version: ${VERSION}
  homepage: ${HOMEPAGE}
  shortDescription: Reach a Strimzi Kafka cluster from localhost
  description: |
    Brings a Kafka cluster that Strimzi runs to your own machine. "expose" gives
    local clients every broker on localhost, and "snoop" shows a topic's records,
    decoded. Other commands produce records, list topics and groups, and serve
    them in a web page and over REST and WebSocket. Nothing is created in the
    Kubernetes cluster.
  caveats: |
    For tab completion after "kubectl kafka", see:
      kubectl kafka completion --help
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: ${BASE_URL}/kubectl-kafka_${VERSION}_linux_amd64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-kafka
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: ${BASE_URL}/kubectl-kafka_${VERSION}_linux_arm64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-kafka
    - selector:
        matchLabels: {os: darwin, arch: amd64}
      uri: ${BASE_URL}/kubectl-kafka_${VERSION}_darwin_amd64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-kafka
    - selector:
        matchLabels: {os: darwin, arch: arm64}
      uri: ${BASE_URL}/kubectl-kafka_${VERSION}_darwin_arm64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-kafka
    - selector:
        matchLabels: {os: windows, arch: amd64}
      uri: ${BASE_URL}/kubectl-kafka_${VERSION}_windows_amd64.zip
      sha256: ${SHA256}
      bin: kubectl-kafka.exe
    - selector:
        matchLabels: {os: windows, arch: arm64}
      uri: ${BASE_URL}/kubectl-kafka_${VERSION}_windows_arm64.zip
      sha256: ${SHA256}
      bin: kubectl-kafka.exe
