//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

// Each client writes to every broker in a transaction, reads in a group, and commits. Those that can abort a
// transaction do that first, and must not read its records.

var abortedValues = []string{"aborted", "aborted", "aborted"}

func TestKcatThroughExpose(t *testing.T) {
	t.Parallel()
	exposed, topic, group, values := cluster.Expose(t), cluster.Topic(t, 3), rig.Name(t), numberedValues("kcat", 30)
	kcat := func(args ...string) harness.Command {
		return cluster.Command("kcat", append([]string{"-b", exposed.BootstrapServers, "-m", "30"}, args...)...)
	}

	listing := cluster.Output(t, kcat("-L", "-t", topic))
	for _, broker := range exposed.Brokers {
		harness.WantText(t, listing, fmt.Sprintf("broker %d at %s", broker.ID, broker.Address))
	}

	var keyed []string
	for _, value := range values {
		keyed = append(keyed, value+":"+value)
	}
	cluster.Output(t, withInput(kcat("-P", "-t", topic, "-K:", "-X", "transactional.id="+group), keyed[:20]))
	cluster.Output(t, withInput(kcat("-P", "-t", topic, "-K:", "-X", "acks=0"), keyed[20:]))
	output := cluster.Output(t, kcat("-X", "auto.offset.reset=earliest", "-c", fmt.Sprint(len(values)), "-G", group, topic))

	sameValues(t, strings.Fields(output), values)
	mustHaveCommitted(t, group, topic)
}

func TestKafkajsThroughExpose(t *testing.T) {
	t.Parallel()
	kafkajsRoundTrip(t, cluster.Expose(t))
}

// kafkajs gives a new connection one second, which would have to cover the tunnel, TLS and the login.
func TestKafkajsWithALoginOnASlowLink(t *testing.T) {
	t.Parallel()
	link, kubeconfig := cluster.Link(t)
	link.SetRoundTrip(100 * time.Millisecond)
	kafkajsRoundTrip(t, cluster.Expose(t, "--kubeconfig", kubeconfig, "--kafka-user", rig.ScramUser))
}

func kafkajsRoundTrip(t *testing.T, exposed *harness.Exposed) {
	t.Helper()
	topic, group, values := cluster.Topic(t, 3), rig.Name(t), numberedValues("kafkajs", 6)

	args := append([]string{"testdata/kafkajs-round-trip.js", exposed.BootstrapServers, topic, group}, values...)
	output := cluster.Output(t, cluster.Command("node", args...))

	sameValues(t, strings.Fields(output), values)
	mustHaveCommitted(t, group, topic)
}

func TestFranzGoThroughExpose(t *testing.T) {
	t.Parallel()
	topic, values := cluster.Topic(t, 3), numberedValues("franz-go", 6)
	seed, ctx := kgo.SeedBrokers(cluster.Expose(t).BootstrapServers), harness.Context(t)

	producer := cluster.Client(t, seed, kgo.TransactionalID(rig.Name(t)), kgo.DefaultProduceTopic(topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	transact := func(values []string, outcome kgo.TransactionEndTry) {
		harness.NoError(t, producer.BeginTransaction())
		harness.NoError(t, producer.ProduceSync(ctx, spreadRecords(values)...).FirstErr())
		harness.NoError(t, producer.EndTransaction(ctx, outcome))
	}
	transact(abortedValues, kgo.TryAbort)
	transact(values, kgo.TryCommit)

	for protocol, options := range map[string][]kgo.Opt{"classic": nil, "consumer": {kgo.ServerSideBalancer()}} {
		t.Run(protocol+" group protocol", func(t *testing.T) {
			group := rig.Name(t)
			consumer := cluster.Client(t, append(options, seed, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic),
				kgo.FetchIsolationLevel(kgo.ReadCommitted()))...)

			sameValues(t, pollValues(t, consumer, len(values)), values)
			harness.NoError(t, consumer.CommitUncommittedOffsets(ctx))

			mustHaveCommitted(t, group, topic)
			if got := groupProtocol(t, group); got != protocol {
				t.Errorf("the broker lists the group as %q", got)
			}
		})
	}
}

func TestSaramaThroughExpose(t *testing.T) {
	t.Parallel()
	topic, group, values := cluster.Topic(t, 3), rig.Name(t), numberedValues("sarama", 6)
	seeds := []string{cluster.Expose(t).BootstrapServers}
	config := sarama.NewConfig()
	config.Version = sarama.MaxVersion
	config.Net.MaxOpenRequests = 1
	config.Metadata.Retry.Max = 100 // the first group and the first transaction wait for their internal topics
	config.Producer.Transaction.ID, config.Producer.Idempotent = group, true
	config.Producer.RequiredAcks, config.Producer.Return.Successes = sarama.WaitForAll, true
	config.Producer.Partitioner = sarama.NewRoundRobinPartitioner
	config.Consumer.IsolationLevel, config.Consumer.Offsets.Initial = sarama.ReadCommitted, sarama.OffsetOldest

	producer, err := sarama.NewSyncProducer(seeds, config)
	harness.NoError(t, err)
	defer producer.Close()
	transact := func(values []string, end func() error) {
		harness.NoError(t, producer.BeginTxn())
		for _, value := range values {
			_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder(value)})
			harness.NoError(t, err)
		}
		harness.NoError(t, end())
	}
	transact(abortedValues, producer.AbortTxn)
	transact(values, producer.CommitTxn)

	consumer, err := sarama.NewConsumerGroup(seeds, group, config)
	harness.NoError(t, err)
	defer consumer.Close()
	ctx, enough := context.WithCancel(harness.Context(t))
	defer enough()
	collector := &saramaCollector{wanted: len(values), enough: enough}
	harness.NoError(t, consumer.Consume(ctx, []string{topic}, collector))

	sameValues(t, collector.values, values)
	mustHaveCommitted(t, group, topic)
}

// saramaCollector marks and keeps the values of a group's session, until it has the wanted number.
type saramaCollector struct {
	wanted int
	enough func()

	mu     sync.Mutex
	values []string
}

func (*saramaCollector) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (*saramaCollector) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (c *saramaCollector) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		session.MarkMessage(message, "")
		c.mu.Lock()
		if c.values = append(c.values, string(message.Value)); len(c.values) == c.wanted {
			c.enough()
		}
		c.mu.Unlock()
	}
	return nil
}
