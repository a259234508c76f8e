package expose

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

func TestControllersGetPortsOfTheirOwn(t *testing.T) {
	t.Parallel()
	for name, shape := range map[string]sandbox.Shape{"separate pools": sandbox.SeparatePools, "dual role": sandbox.DualRole} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exposed := expose(t, sandbox.Start(t, sandbox.Options{Shape: shape}), "--controllers")
			var printed struct {
				BootstrapControllers string
				Controllers          []harness.Endpoint
			}
			harness.NoError(t, json.Unmarshal([]byte(exposed.Stdout.Lines()[0]), &printed))
			want := addressesOf(harness.Endpoints{Brokers: printed.Controllers})

			// A broker's port would name no controllers.
			for _, controller := range append(printed.Controllers, harness.Endpoint{Address: printed.BootstrapControllers}) {
				request := &kmsg.DescribeClusterRequest{Version: 1, EndpointType: 2}
				got := map[int32]string{}
				for _, node := range rawkafka.Ask[*kmsg.DescribeClusterResponse](t, rawkafka.Open(t, controller.Address), request).Brokers {
					got[node.NodeID] = hostPort(node.Host, node.Port)
				}
				if len(got) == 0 || !maps.Equal(got, want) {
					t.Errorf("%s names the controllers %v, want %v", controller.Address, got, want)
				}
			}
			if got := listBrokers(t, connect(t, exposed.BootstrapServers)); !maps.Equal(got, addressesOf(exposed.Endpoints)) {
				t.Errorf("the brokers are %v", got)
			}
		})
	}
}

func TestControllersThatCannotBeReachedAreAnError(t *testing.T) {
	t.Parallel()
	wantFailure(t, exposeCommand(sandbox.Start(t, sandbox.Options{Shape: sandbox.ZooKeeper}), "--controllers"), "--controllers", "KRaft")

	cluster := startCluster(t)
	cluster.API.Deny("get secrets")
	wantFailure(t, exposeCommand(cluster, "--controllers"), "get", "secrets", "my-cluster-cluster-operator-certs")
}
