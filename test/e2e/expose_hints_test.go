//go:build e2e

package e2e

import (
	"net"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/rig"
)

// A broker that is asked about a partition it does not lead names the leader's endpoint. Clients meet this only just
// after a leader has moved, so the test asks the wrong broker on purpose.
func TestLeaderHintsArriveRewritten(t *testing.T) {
	t.Parallel()
	exposed := cluster.Expose(t)
	name := rig.Name(t)
	cluster.CreateTopic(t, name, 3, 1, nil) // one replica, as a follower would serve a Fetch
	cluster.Seed(t, name, spreadRecords(numberedValues("seeded", 3))...)
	topics, err := cluster.Admin(t).ListTopics(harness.Context(t), name)
	harness.NoError(t, err)
	topic := topics[name]
	asked, leader := exposed.Brokers[topic.Partitions[0].Leader], exposed.Brokers[topic.Partitions[1].Leader]

	mustNameLeader := func(t *testing.T, hints map[int32]string) {
		t.Helper()
		if len(hints) != 1 || hints[leader.ID] != leader.Address {
			t.Errorf("the hints are %v, want node %d at %s", hints, leader.ID, leader.Address)
		}
	}
	t.Run("Produce", func(t *testing.T) { mustNameLeader(t, produceHints(t, rawkafka.Open(t, asked.Address), topic)) })
	t.Run("Fetch", func(t *testing.T) { mustNameLeader(t, fetchHints(t, rawkafka.Open(t, asked.Address), topic)) })
	t.Run("ShareFetch", func(t *testing.T) { mustNameLeader(t, shareFetchHints(t, rawkafka.Open(t, asked.Address), topic)) })
}

func hintAddress(host string, port int32) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

func produceHints(t *testing.T, conn *rawkafka.Conn, topic kadm.TopicDetail) map[int32]string {
	t.Helper()
	batch := kmsg.RecordBatch{Length: 49, Magic: 2, ProducerID: -1} // empty: the broker refuses before it looks inside
	request := &kmsg.ProduceRequest{Version: 13, Acks: 1, TimeoutMillis: 10_000, Topics: []kmsg.ProduceRequestTopic{{
		TopicID: topic.ID, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: 1, Records: batch.AppendTo(nil)}},
	}}}
	hints := map[int32]string{}
	for _, node := range rawkafka.Ask[*kmsg.ProduceResponse](t, conn, request).Brokers {
		hints[node.NodeID] = hintAddress(node.Host, node.Port)
	}
	return hints
}

// fetchHints also asks for a partition that the broker does lead, so that the hint comes after real records.
func fetchHints(t *testing.T, conn *rawkafka.Conn, topic kadm.TopicDetail) map[int32]string {
	t.Helper()
	led := kmsg.NewFetchRequestTopicPartition()
	led.PartitionMaxBytes = 1 << 20
	elsewhere := led
	elsewhere.Partition = 1
	request := kmsg.NewPtrFetchRequest()
	request.Version = 17
	request.Topics = []kmsg.FetchRequestTopic{{TopicID: topic.ID, Partitions: []kmsg.FetchRequestTopicPartition{led, elsewhere}}}

	response := rawkafka.Ask[*kmsg.FetchResponse](t, conn, request)

	if len(response.Topics[0].Partitions[0].RecordBatches) == 0 {
		t.Error("the reply holds no records")
	}
	hints := map[int32]string{}
	for _, node := range response.Brokers {
		hints[node.NodeID] = hintAddress(node.Host, node.Port)
	}
	return hints
}

func shareFetchHints(t *testing.T, conn *rawkafka.Conn, topic kadm.TopicDetail) map[int32]string {
	t.Helper()
	request := kmsg.NewPtrShareFetchRequest()
	request.Version, request.GroupID, request.MemberID = 1, new(rig.Name(t)), new("AAAAAAAAAAAAAAAAAAAAAg")
	request.MaxRecords, request.BatchSize, request.MaxWaitMillis = 10, 10, 100
	request.Topics = []kmsg.ShareFetchRequestTopic{{TopicID: topic.ID, Partitions: []kmsg.ShareFetchRequestTopicPartition{{Partition: 1}}}}
	hints := map[int32]string{}
	for _, node := range rawkafka.Ask[*kmsg.ShareFetchResponse](t, conn, request).NodeEndpoints {
		hints[node.NodeID] = hintAddress(node.Host, node.Port)
	}
	return hints
}
