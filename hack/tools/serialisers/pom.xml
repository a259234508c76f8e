<?xml version="1.0" encoding="UTF-8"?>
<!-- Apicurio's serialisers, with Apache Avro and Protobuf. hack/install.sh copies the jars of each profile. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>kubectl-kafka</groupId>
  <artifactId>test-serialisers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>apicurio2</id>
      <properties>
        <apicurio.version>2.6.13.Final</apicurio.version>
        <avro.serde>apicurio-registry-serdes-avro-serde</avro.serde>
        <protobuf.serde>apicurio-registry-serdes-protobuf-serde</protobuf.serde>
      </properties>
    </profile>
    <profile>
      <id>apicurio3</id>
      <properties>
        <apicurio.version>3.1.7</apicurio.version>
        <avro.serde>apicurio-registry-avro-serde-kafka</avro.serde>
        <protobuf.serde>apicurio-registry-protobuf-serde-kafka</protobuf.serde>
      </properties>
    </profile>
  </profiles>

  <dependencies>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>${avro.serde}</artifactId>
      <version>${apicurio.version}</version>
    </dependency>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>${protobuf.serde}</artifactId>
      <version>${apicurio.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
