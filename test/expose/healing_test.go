package expose

import (
	"fmt"
	"maps"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

func TestBrokerOutageTouchesOnlyThatBroker(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]struct{ begin, end func(*sandbox.Cluster, int32) }{
		"pod": {(*sandbox.Cluster).DeletePod, func(c *sandbox.Cluster, id int32) {
			c.CreatePod(id)
			c.StartContainer(id)
		}},
		"container": {(*sandbox.Cluster).StopContainer, (*sandbox.Cluster).StartContainer},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t)
			exposed := expose(t, cluster)
			affected, bystander := connect(t, exposed.Broker(0).Address), connect(t, exposed.Broker(1).Address)

			outage.begin(cluster, 0)
			awaitClose(t, affected)
			exposed.AwaitBroker(0, false)
			if _, err := rawkafka.Probe(exposed.Broker(0).Address, harness.Patience); err == nil {
				t.Error("the port of a broker that is down leads to another")
			}
			if got := listBrokers(t, connect(t, exposed.BootstrapServers)); !maps.Equal(got, addressesOf(exposed.Endpoints)) {
				t.Errorf("during the outage the brokers are %v", got)
			}

			outage.end(cluster, 0)
			if back := exposed.AwaitBroker(0, true); back != exposed.Broker(0) {
				t.Errorf("the broker came back as %+v, want %+v", back, exposed.Broker(0))
			}
			connect(t, exposed.Broker(0).Address)
			listBrokers(t, bystander)
		})
	}
}

func TestRollingRestartLosesNoRecord(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	producer, consumer := localClient(t, exposed.BootstrapServers), localClient(t, exposed.BootstrapServers, kgo.ConsumeTopics(topic))

	for round, id := range append(cluster.Brokers(), 0) {
		value := fmt.Sprint("round ", round)
		produceToAll(t, producer, value)
		cluster.RestartPod(id)
		for _, record := range consume(t, consumer, 3) {
			if string(record.Value) != value || record.Offset != int64(round) {
				t.Fatalf("got %q at offset %d, want %q", record.Value, record.Offset, value)
			}
		}
	}
}

func TestBootstrapWorksWhileAnyBrokerDoes(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	for _, survivor := range cluster.Brokers() {
		cluster.StartContainer(survivor)
		exposed.AwaitBroker(survivor, true)
		for _, id := range cluster.Brokers() {
			if id != survivor {
				cluster.StopContainer(id)
				exposed.AwaitBroker(id, false)
			}
		}
		awaitAnswer(t, exposed.BootstrapServers)
		for range 5 {
			connect(t, exposed.BootstrapServers)
		}
	}
}

func TestWholeClusterComesBack(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	for _, id := range cluster.Brokers() {
		cluster.DeletePod(id)
		exposed.AwaitBroker(id, false)
	}
	cluster.CreatePod(2)
	cluster.StartContainer(2)
	awaitAnswer(t, exposed.BootstrapServers)
}

func TestBrokerThatIsDownDoesNotHoldUpTheStart(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	cluster.DeletePod(0)
	cluster.StopContainer(1)

	exposed := expose(t, cluster)

	if len(exposed.Brokers) != 3 || exposed.Broker(0).Ready || exposed.Broker(1).Ready || !exposed.Broker(2).Ready {
		t.Fatalf("the brokers are %+v, want three with only the last ready", exposed.Brokers)
	}
	connect(t, exposed.BootstrapServers)
	cluster.CreatePod(0)
	for _, id := range []int32{0, 1} {
		cluster.StartContainer(id)
		exposed.AwaitBroker(id, true)
		connect(t, exposed.Broker(id).Address)
	}
}

func TestScalingChangesNoOtherPortOrConnection(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster, "-p", strconv.Itoa(harness.FreePorts(t)))
	bystander := connect(t, exposed.Broker(1).Address)

	cluster.AddBroker(3)
	// No waiting here: as soon as a reply names the port, it must listen.
	address := listBrokers(t, bystander)[3]
	rawkafka.Open(t, address)
	if added := exposed.AwaitBroker(3, true); added.Address != address || added.Pod != "my-cluster-broker-3" {
		t.Errorf("the new broker is %+v, and was advertised at %s", added, address)
	}
	leaving := connect(t, address)

	cluster.RemoveBroker(3)
	awaitClose(t, leaving)
	awaitPortClosed(t, address)
	harness.Eventually(t, func() error {
		if now := addressesOf(exposed.Latest()); !maps.Equal(now, addressesOf(exposed.Endpoints)) {
			return fmt.Errorf("the brokers are %v, want those of the start", now)
		}
		return nil
	})
	listBrokers(t, bystander)
}

func TestClusterThatLosesItsStatusStaysExposed(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]sandbox.Status{"not ready": sandbox.NotReady, "paused": sandbox.Paused} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t)
			exposed := expose(t, cluster)
			bystander := connect(t, exposed.Broker(1).Address)

			cluster.SetStatus(status)
			cluster.AddBroker(3)

			connect(t, exposed.AwaitBroker(3, true).Address)
			connect(t, exposed.Broker(0).Address)
			listBrokers(t, bystander)
		})
	}
}

func TestSparesThatTheBrokerClosedAreReplaced(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	idle := connect(t, exposed.Broker(0).Address)

	cluster.DropConnections(0)

	awaitClose(t, idle)
	harness.Eventually(t, func() error {
		if cluster.Connections(0) == 0 {
			return fmt.Errorf("%s has no spare", cluster.PodName(0))
		}
		return nil
	})
	awaitAnswer(t, exposed.Broker(0).Address)
}
