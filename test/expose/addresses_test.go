package expose

import (
	"bytes"
	"fmt"
	"maps"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

func TestClientThatKnowsOnlyTheBootstrapProducesConsumesAndCommits(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	client := localClient(t, expose(t, cluster).BootstrapServers, kgo.ConsumerGroup("billing"), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())

	produceToAll(t, client, "tea")
	harness.NoError(t, client.CommitRecords(harness.Context(t), consume(t, client, 3)...))

	committed, err := kadm.NewClient(cluster.Client(t)).FetchOffsets(harness.Context(t), "billing")
	harness.NoError(t, err)
	for partition := range int32(3) {
		if at := committed[topic][partition].At; at != 1 {
			t.Errorf("partition %d is committed at %d, want 1", partition, at)
		}
	}
}

func TestEachPortLeadsToItsOwnBroker(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Brokers: []int32{7, 10, 2000}})
	cluster.Kafka.ControlKey(kmsg.ListGroups.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.Kafka.KeepControl()
		return &kmsg.ListGroupsResponse{Version: request.GetVersion(), ThrottleMillis: cluster.Kafka.CurrentNode()}, nil, true
	})
	for id, address := range listBrokers(t, connect(t, expose(t, cluster).BootstrapServers)) {
		if reached := rawkafka.Ask[*kmsg.ListGroupsResponse](t, rawkafka.Open(t, address), &kmsg.ListGroupsRequest{Version: 1}).ThrottleMillis; reached != id {
			t.Errorf("%s is advertised for node %d, and leads to node %d", address, id, reached)
		}
	}
}

func TestEveryVersionThatListsBrokersGivesLocalAddresses(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	conn, local := connect(t, exposed.BootstrapServers), addressesOf(exposed.Endpoints)

	for version := range new(kmsg.MetadataRequest).MaxVersion() + 1 {
		got := map[int32]string{}
		for _, broker := range rawkafka.Ask[*kmsg.MetadataResponse](t, conn, &kmsg.MetadataRequest{Version: version}).Brokers {
			got[broker.NodeID] = hostPort(broker.Host, broker.Port)
		}
		if !maps.Equal(got, local) {
			t.Errorf("Metadata v%d gives %v, want %v", version, got, local)
		}
	}
	for version := range new(kmsg.DescribeClusterRequest).MaxVersion() + 1 {
		response := rawkafka.Ask[*kmsg.DescribeClusterResponse](t, conn, &kmsg.DescribeClusterRequest{Version: version, EndpointType: 1})
		got := map[int32]string{}
		for _, broker := range response.Brokers {
			got[broker.NodeID] = hostPort(broker.Host, broker.Port)
		}
		if !maps.Equal(got, local) || response.ClusterID != sandbox.ClusterID {
			t.Errorf("DescribeCluster v%d gives %v in cluster %s, want %v", version, got, response.ClusterID, local)
		}
	}
	groups := []string{"billing", "audit", "shipping"}
	for version := range new(kmsg.FindCoordinatorRequest).MaxVersion() + 1 {
		response := rawkafka.Ask[*kmsg.FindCoordinatorResponse](t, conn, &kmsg.FindCoordinatorRequest{Version: version, CoordinatorKey: groups[0], CoordinatorKeys: groups})
		if version < 4 {
			response.Coordinators = []kmsg.FindCoordinatorResponseCoordinator{{Key: groups[0], Host: response.Host, Port: response.Port}}
		} else if len(response.Coordinators) != len(groups) {
			t.Errorf("FindCoordinator v%d gives %+v", version, response)
		}
		for _, found := range response.Coordinators {
			if got, want := hostPort(found.Host, found.Port), local[cluster.Kafka.CoordinatorFor(found.Key)]; got != want {
				t.Errorf("FindCoordinator v%d gives %s for %s, want %s", version, got, found.Key, want)
			}
		}
	}
}

func TestMovedLeaderIsHintedWithItsLocalAddress(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	conn := connect(t, exposed.Broker(0).Address)
	cluster.MoveLeader(topic, 0, 2)

	for version := int16(10); version <= new(kmsg.ProduceRequest).MaxVersion(); version++ {
		response := rawkafka.Ask[*kmsg.ProduceResponse](t, conn, produceRequest(cluster, version, -1, []byte("tea")))
		hints := map[int32]string{}
		for _, broker := range response.Brokers {
			hints[broker.NodeID] = hostPort(broker.Host, broker.Port)
		}
		if response.Topics[0].Partitions[0].ErrorCode != kerr.NotLeaderForPartition.Code || hints[2] != exposed.Broker(2).Address {
			t.Errorf("Produce v%d gives %+v, want a hint at %s", version, response, exposed.Broker(2).Address)
		}
	}
}

// The brokers here never send a hint beside records or unknown tags, so these replies are scripted.
func TestHintsAreRewrittenAndAllElseStaysByteForByte(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	conn, records := connect(t, exposed.Broker(0).Address), noise(3<<20)
	var future kmsg.Tags
	future.Set(77, []byte("a field from the future"))

	replies := func(host string, port int32) (all []kmsg.Response) {
		for version := int16(16); version <= new(kmsg.FetchRequest).MaxVersion(); version++ {
			all = append(all, &kmsg.FetchResponse{
				Version: version, UnknownTags: future,
				Topics:  []kmsg.FetchResponseTopic{{Partitions: []kmsg.FetchResponseTopicPartition{{RecordBatches: records, UnknownTags: future}}}},
				Brokers: []kmsg.FetchResponseBroker{{NodeID: 2, Host: host, Port: port, Rack: new("west")}},
			})
		}
		for version := int16(1); version <= new(kmsg.ShareFetchRequest).MaxVersion(); version++ {
			all = append(all, &kmsg.ShareFetchResponse{
				Version: version, UnknownTags: future,
				Topics:        []kmsg.ShareFetchResponseTopic{{Partitions: []kmsg.ShareFetchResponseTopicPartition{{Records: records}}}},
				NodeEndpoints: []kmsg.ShareFetchResponseNodeEndpoint{{NodeID: 2, Host: host, Port: port, Rack: new("west")}},
			}, &kmsg.ShareAcknowledgeResponse{
				Version: version, UnknownTags: future,
				NodeEndpoints: []kmsg.ShareAcknowledgeResponseNodeEndpoint{{NodeID: 2, Host: host, Port: port}},
			})
		}
		return all
	}
	var port int32
	_, err := fmt.Sscanf(exposed.Broker(2).Address, "127.0.0.1:%d", &port)
	harness.NoError(t, err)
	wanted := replies("127.0.0.1", port)

	for i, reply := range replies("my-cluster-broker-2.my-cluster-kafka-brokers.kafka.svc", 9092) {
		cluster.AnswerOnce(reply)
		request := reply.RequestKind()
		harness.NoError(t, conn.Send(request))
		body, err := conn.ReceiveBody(request)
		harness.NoError(t, err)
		if want := wanted[i].AppendTo(nil); !bytes.Equal(body, want) {
			t.Errorf("%s v%d has %d bytes, want %d; it ends in %q", kmsg.NameForKey(reply.Key()), reply.GetVersion(), len(body), len(want), body[max(0, len(body)-120):])
		}
	}
}
