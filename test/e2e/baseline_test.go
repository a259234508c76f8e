//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"kubectl-kafka/test/rig"
)

// If a bare port-forward were enough here, the other tests would prove nothing.
func TestBarePortForwardLeadsClientsToClusterNames(t *testing.T) {
	t.Parallel()
	forward := cluster.Start(t, cluster.Command("kubectl", "port-forward", rig.PodName(0), ":9092"))
	address := forward.Stdout.WaitMatch(`127\.0\.0\.1:\d+`)[0]

	listing := cluster.Output(t, cluster.Command("kcat", "-b", address, "-L", "-m", "30"))

	if want := rig.PodName(1) + ".my-cluster-kafka-brokers.kafka.svc:9092"; !strings.Contains(listing, want) {
		t.Errorf("the metadata does not name %s:\n%s", want, listing)
	}
}
