//go:build bench

// Package bench measures the plugin against its peers, on a real API server and Apache Kafka. A figure that misses its
// goal is marked in the table and fails no test. docs/performance.md describes the method.
package bench

import (
	"os"
	"testing"

	"kubectl-kafka/test/rig"
)

// cluster is shared by all comparisons. None may call t.Parallel, as it would disturb another's figures.
var cluster *rig.Rig

func TestMain(m *testing.M) {
	rig.Main(m, &cluster)
	printTable(os.Stdout)
}
