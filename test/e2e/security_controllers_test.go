//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/rig"
)

func bootstrapControllers(t *testing.T, exposed *harness.Exposed) string {
	t.Helper()
	var printed struct{ BootstrapControllers string }
	harness.NoError(t, json.Unmarshal([]byte(exposed.Stdout.Lines()[0]), &printed))
	return printed.BootstrapControllers
}

// mustReachControllers asks one controller for all, then each of those at the address that it was given.
func mustReachControllers(t *testing.T, exposed *harness.Exposed) {
	t.Helper()
	describe := func(address string) *kmsg.DescribeClusterResponse {
		const controllers = 2
		request := &kmsg.DescribeClusterRequest{Version: 1, EndpointType: controllers}
		return rawkafka.Ask[*kmsg.DescribeClusterResponse](t, rawkafka.Open(t, address), request)
	}
	first, _, _ := strings.Cut(bootstrapControllers(t, exposed), ",")
	listed := describe(first).Brokers
	if len(listed) != len(rig.Brokers) {
		t.Fatalf("the controllers are %+v", listed)
	}
	for _, controller := range listed {
		if controller.Host != "127.0.0.1" {
			t.Fatalf("controller %d is at %s", controller.NodeID, controller.Host)
		}
		harness.NoError(t, kerr.ErrorForCode(describe(hintAddress(controller.Host, controller.Port)).ErrorCode))
	}
}

func TestMetadataQuorumToolThroughControllers(t *testing.T) {
	t.Parallel()
	exposed := cluster.Expose(t, "--controllers", "-vv")

	status := cluster.Output(t, cluster.Command("kafka-metadata-quorum",
		"--bootstrap-controller", bootstrapControllers(t, exposed), "describe", "--status"))

	harness.WantText(t, status, rig.ClusterID, "LeaderId", "CurrentVoters")
	mustReadThrough(t, exposed) // the same nodes, as brokers
	mustHaveLoggedNoSecret(t, exposed, keyBody(storedSecret(t, rig.ClusterName+"-cluster-operator-certs", "cluster-operator.key")))
}
