package expose

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
	"kubectl-kafka/test/sandbox/kubeapi"
)

// awaitWatches waits for one watch each of the Kafka resource, the node pools and the pods.
func awaitWatches(t *testing.T, cluster *sandbox.Cluster) {
	t.Helper()
	harness.Eventually(t, func() error {
		if open := cluster.API.Watches(); open != 3 {
			return fmt.Errorf("%d watches are open, want 3", open)
		}
		return nil
	})
}

// reads counts the requests that are not for a tunnel.
func reads(cluster *sandbox.Cluster) map[string]int {
	requests := cluster.API.Requests()
	maps.DeleteFunc(requests, func(request string, _ int) bool { return strings.Contains(request, "portforward") })
	return requests
}

func TestChangesArriveByWatchWithNoFurtherRead(t *testing.T) {
	t.Parallel()
	for name, treatment := range map[string]kubeapi.WatchList{
		"WatchList served":   kubeapi.WatchListServed,
		"WatchList rejected": kubeapi.WatchListRejected,
		"WatchList failed":   kubeapi.WatchListFailed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t)
			cluster.API.SetWatchList(treatment)
			exposed := expose(t, cluster)
			restart := func(id int32) {
				cluster.DeletePod(id)
				exposed.AwaitBroker(id, false)
				cluster.CreatePod(id)
				cluster.StartContainer(id)
				exposed.AwaitBroker(id, true)
			}
			awaitWatches(t, cluster)
			before := reads(cluster)

			restart(0)
			restart(1)
			cluster.AddBroker(3)
			connect(t, exposed.AwaitBroker(3, true).Address)

			if after := reads(cluster); !maps.Equal(after, before) {
				t.Errorf("the reads went from %v to %v", before, after)
			}
		})
	}
}

func TestWatchesReturnAfterEachCut(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)

	for range 3 {
		awaitWatches(t, cluster)
		before := cluster.API.Requests()["watch pods"]
		cluster.Link.Cut()
		awaitRequests(t, cluster, "watch pods", before+1)
	}

	cluster.AddBroker(3)
	awaitAnswer(t, exposed.AwaitBroker(3, true).Address)
}
