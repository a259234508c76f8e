package expose

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
)

// maxSpares is more tunnels than three idle brokers should ever hold.
const maxSpares = 15

// localClient is an application that knows only the bootstrap address. It fails the test if it is led elsewhere.
func localClient(t *testing.T, bootstrap string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			t.Errorf("the client was told to dial %s", address)
			return nil, fmt.Errorf("%s is not local", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(bootstrap), kgo.Dialer(dial), kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0), kgo.MetadataMinAge(50 * time.Millisecond), kgo.FetchMaxWait(100 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }),
	}, options...)...)
	harness.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// produceToAll writes value to each of the topic's three partitions.
func produceToAll(t *testing.T, client *kgo.Client, value string) {
	t.Helper()
	var records []*kgo.Record
	for partition := range int32(3) {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(value)})
	}
	harness.NoError(t, client.ProduceSync(harness.Context(t), records...).FirstErr())
}

// consume returns the next count records.
func consume(t *testing.T, client *kgo.Client, count int) (records []*kgo.Record) {
	t.Helper()
	ctx := harness.Context(t)
	for len(records) < count {
		fetches := client.PollRecords(ctx, count-len(records))
		if ctx.Err() != nil {
			t.Fatalf("got %d of %d records", len(records), count)
		}
		records = append(records, fetches.Records()...)
	}
	return records
}

// noise returns bytes that do not compress.
func noise(size int) []byte {
	bytes := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes) // never fails
	return bytes
}

// fillPartition stores some megabytes in partition 0.
func fillPartition(t *testing.T, cluster *sandbox.Cluster, megabytes int) {
	t.Helper()
	value := noise(500_000)
	records := make([]*kgo.Record, 2*megabytes)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Value: value}
	}
	cluster.Produce(t, records...)
}

// produceRequest carries one record for partition 0.
func produceRequest(cluster *sandbox.Cluster, version, acks int16, value []byte) *kmsg.ProduceRequest {
	record := kmsg.Record{Value: value}
	fields := record.AppendTo(nil)[1:] // without the length, which is still 0
	batch := kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, NumRecords: 1,
		Records: append(kbin.AppendVarint(nil, int32(len(fields))), fields...),
	}
	const lengthAt, checksumAt = 8, 17
	encoded := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[lengthAt:], uint32(len(encoded)-lengthAt-4))
	binary.BigEndian.PutUint32(encoded[checksumAt:], crc32.Checksum(encoded[checksumAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return &kmsg.ProduceRequest{Version: version, Acks: acks, TimeoutMillis: 30_000, Topics: []kmsg.ProduceRequestTopic{{
		Topic: topic, TopicID: cluster.Kafka.TopicInfo(topic).TopicID, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: encoded}},
	}}}
}
