package expose

import (
	"io"
	"net"
	"testing"

	"kubectl-kafka/test/harness"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/rawkafka"
)

func TestClientsThatDieInMidTransferDisturbNoOtherAndLeakNothing(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	fillPartition(t, cluster, 6)
	address := expose(t, cluster).Broker(0).Address
	bystander := connect(t, address)

	for round := range 2 * maxSpares {
		dying := rawkafka.Open(t, address)
		if round%2 == 0 {
			harness.NoError(t, dying.Send(rawkafka.FetchAll(topic, 0)))
			_, err := io.CopyN(io.Discard, dying, 1000)
			harness.NoError(t, err)
		} else {
			frame := dying.Encode(produceRequest(cluster, 9, 1, noise(100_000)))
			_, err := dying.Write(frame[:len(frame)/2])
			harness.NoError(t, err)
		}
		harness.NoError(t, dying.Conn.(*net.TCPConn).SetLinger(0))
		harness.NoError(t, dying.Close())
		listBrokers(t, bystander)
	}

	awaitTunnels(t, cluster, maxSpares)
	if stored := cluster.Kafka.PartitionInfo(topic, 0).HighWatermark; stored != 12 {
		t.Errorf("the partition has %d records, want the 12 that were complete", stored)
	}
}

func TestStalledClientDisturbsNoOtherAndLosesNothing(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	fillPartition(t, cluster, 6)
	address, fetch := expose(t, cluster).Broker(0).Address, rawkafka.FetchAll(topic, 0)
	stalled := rawkafka.Open(t, address)
	const fetches = 8 // more bytes than all buffers on the way hold
	for range fetches {
		harness.NoError(t, stalled.Send(fetch))
	}

	want := len(rawkafka.Ask[*kmsg.FetchResponse](t, rawkafka.Open(t, address), fetch).Topics[0].Partitions[0].RecordBatches)
	connect(t, address)

	for range fetches {
		response, err := stalled.Receive(fetch)
		harness.NoError(t, err)
		if got := len(response.(*kmsg.FetchResponse).Topics[0].Partitions[0].RecordBatches); got != want || got < 6_000_000 {
			t.Fatalf("the stalled client got %d bytes of records, and the other %d", got, want)
		}
	}
}
