package expose

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

// These tests assert counts and bytes, and only log times. They run one at a time, so that the times mean something.

func TestScaleHundredBrokersDoNotFloodTheAPIServer(t *testing.T) {
	var ids []int32
	for id := range int32(100) {
		ids = append(ids, id)
	}
	cluster := sandbox.Start(t, sandbox.Options{Brokers: ids})
	harness.Binary(t)

	started := time.Now()
	exposed := expose(t, cluster)
	took := time.Since(started)

	if brokers := listBrokers(t, connect(t, exposed.BootstrapServers)); len(brokers) != len(ids) || len(exposed.Brokers) != len(ids) {
		t.Errorf("%d brokers are advertised and %d listed", len(brokers), len(exposed.Brokers))
	}
	requests := 0
	for _, count := range cluster.API.Requests() {
		requests += count
	}
	t.Logf("100 brokers: ready in %v, after %d requests for resources and tunnels", took.Round(time.Millisecond), requests)
	if requests >= len(ids)/2 {
		t.Errorf("the start cost the API server %v", cluster.API.Requests())
	}
	for _, broker := range exposed.Brokers {
		connect(t, broker.Address).Close()
	}
}

func TestScaleFiveHundredConnectionsInBurstsOfFifty(t *testing.T) {
	const bursts, burst = 10, 50
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	idle := exposed.ResidentBytes()

	conns, waits := make([]*rawkafka.Conn, bursts*burst), make([]time.Duration, bursts*burst)
	for first := 0; first < len(conns); first += burst {
		var clients errgroup.Group
		for i := first; i < first+burst; i++ {
			started := time.Now()
			conns[i] = rawkafka.Open(t, exposed.Brokers[i%3].Address)
			clients.Go(func() error {
				_, err := conns[i].Request(rawkafka.ListBrokers())
				waits[i] = time.Since(started)
				return err
			})
		}
		harness.NoError(t, clients.Wait())
	}
	t.Logf("500 connections: the slowest first reply took %v; %d MB resident, %d MB when idle",
		slices.Max(waits).Round(time.Millisecond), exposed.ResidentBytes()/1e6, idle/1e6)

	for _, conn := range conns {
		listBrokers(t, conn)
		harness.NoError(t, conn.Close())
	}
	awaitTunnels(t, cluster, maxSpares)
}

func TestScaleTenMegabyteRecordsAndFiftyMegabyteReplies(t *testing.T) {
	const records, limit = 5, 20_000_000
	cluster := sandbox.Start(t, sandbox.Options{
		Topics: map[string]int32{topic: 1}, Kafka: []kfake.Opt{kfake.BrokerConfigs(map[string]string{"message.max.bytes": "20000000"})},
	})
	exposed, value := expose(t, cluster), noise(10_000_000)
	producer := localClient(t, exposed.BootstrapServers, kgo.ProducerBatchMaxBytes(limit), kgo.ProducerBatchCompression(kgo.NoCompression()))
	for range records {
		harness.NoError(t, producer.ProduceSync(harness.Context(t), &kgo.Record{Value: value}).FirstErr())
	}

	fetch := rawkafka.FetchAll(topic, 0)
	fetch.Version, fetch.Topics[0].TopicID = fetch.MaxVersion(), cluster.Kafka.TopicInfo(topic).TopicID
	started := time.Now()
	batches := rawkafka.Ask[*kmsg.FetchResponse](t, connect(t, exposed.Broker(0).Address), fetch).Topics[0].Partitions[0].RecordBatches
	t.Logf("a Fetch reply of %d MB: %v; %d MB resident", len(batches)/1e6, time.Since(started).Round(time.Millisecond), exposed.ResidentBytes()/1e6)

	for i := range records {
		start := bytes.Index(batches, value[:32])
		if start < 0 || !bytes.HasPrefix(batches[start:], value) {
			t.Fatalf("record %d did not arrive whole", i)
		}
		batches = batches[start+len(value):]
	}
}

func TestScaleTenThousandPartitionsInOneReply(t *testing.T) {
	cluster := startCluster(t)
	exposed := expose(t, cluster)
	reply := &kmsg.MetadataResponse{Version: 12, Brokers: []kmsg.MetadataResponseBroker{{NodeID: 1, Host: "unresolvable.svc", Port: 9092}}}
	for range 5000 {
		partition := kmsg.MetadataResponseTopicPartition{Leader: 1, Replicas: []int32{0, 1, 2}, ISR: []int32{0, 1, 2}}
		reply.Topics = append(reply.Topics, kmsg.MetadataResponseTopic{
			Topic: new(strings.Repeat("t", 40)), Partitions: []kmsg.MetadataResponseTopicPartition{partition, partition},
		})
	}
	conn := connect(t, exposed.BootstrapServers)
	cluster.AnswerOnce(reply)

	started := time.Now()
	got := rawkafka.Ask[*kmsg.MetadataResponse](t, conn, &kmsg.MetadataRequest{Version: 12})
	t.Logf("Metadata for 5,000 topics and 10,000 partitions: %v", time.Since(started).Round(time.Millisecond))

	if address := hostPort(got.Brokers[0].Host, got.Brokers[0].Port); address != exposed.Broker(1).Address || len(got.Topics) != len(reply.Topics) {
		t.Errorf("the reply has %d topics, and broker 1 at %s", len(got.Topics), address)
	}
}
