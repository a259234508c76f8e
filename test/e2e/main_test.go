//go:build e2e

// Package e2e runs the plugin through kubectl, against a real API server and Apache Kafka, with real clients.
package e2e

import (
	"testing"

	"kubectl-kafka/test/rig"
)

// cluster is shared by all tests. One that restarts or scales a part of it must not call t.Parallel.
var cluster *rig.Rig

func TestMain(m *testing.M) { rig.Main(m, &cluster) }
