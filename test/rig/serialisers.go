package rig

import (
	"path/filepath"

	"kubectl-kafka/test/harness"
)

// Python runs Python with Confluent's serialisers, Apache Avro and Protobuf.
func Python(args ...string) harness.Command {
	return harness.Command{Path: "python3", Args: args, Env: []string{"PYTHONPATH=" + filepath.Join(toolsDir(), "serialisers", "python")}}
}

// ApicurioJava runs a Java source file with the serialisers of Apicurio 2 or 3, Apache Avro and Protobuf.
func ApicurioJava(version string, args ...string) harness.Command {
	classPath := filepath.Join(toolsDir(), "serialisers", "apicurio"+version, "*")
	return harness.Command{Path: "java", Args: append([]string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath}, args...)}
}
