//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

// recordFlow is an idempotent producer that counts up from 0 in each of three partitions, and a consumer in a group
// that checks that it reads every number once and in order.
type recordFlow struct {
	acknowledged, read [3]atomic.Int64
	stopping           atomic.Bool
	producing          sync.WaitGroup
}

func startRecordFlow(t *testing.T, bootstrap, topic string) *recordFlow {
	t.Helper()
	common := []kgo.Opt{
		kgo.SeedBrokers(bootstrap), kgo.Dialer(localOnlyDialer(t)), kgo.MetadataMinAge(100 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }),
	}
	producer := cluster.Client(t, append(common, kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	consumer := cluster.Client(t, append(common, kgo.ConsumeTopics(topic), kgo.ConsumerGroup(rig.Name(t)),
		kgo.FetchMaxWait(200*time.Millisecond))...)

	flow := &recordFlow{}
	var consuming sync.WaitGroup
	for partition := range int32(len(flow.read)) {
		flow.producing.Go(func() { flow.produce(t, producer, partition) })
	}
	consuming.Go(func() { flow.consume(t, consumer) })
	t.Cleanup(func() {
		producer.Close()
		flow.producing.Wait()
		consuming.Wait()
	})
	return flow
}

// localOnlyDialer fails the test if a cluster address ever reaches the client.
func localOnlyDialer(t *testing.T) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			t.Errorf("a client was told to dial %s", address)
			return nil, net.ErrClosed
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
}

func (f *recordFlow) produce(t *testing.T, producer *kgo.Client, partition int32) {
	for acknowledged := &f.acknowledged[partition]; !f.stopping.Load(); acknowledged.Add(1) {
		record := &kgo.Record{Partition: partition, Value: strconv.AppendInt(nil, acknowledged.Load(), 10)}
		if err := producer.ProduceSync(t.Context(), record).FirstErr(); err != nil {
			if t.Context().Err() == nil {
				t.Errorf("producing record %s to partition %d: %v", record.Value, partition, err)
			}
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (f *recordFlow) consume(t *testing.T, consumer *kgo.Client) {
	for t.Context().Err() == nil {
		for _, record := range consumer.PollFetches(t.Context()).Records() {
			read := &f.read[record.Partition]
			// A member that loses its partitions resumes at its last commit, so it may read an offset again.
			if value := strconv.FormatInt(record.Offset, 10); string(record.Value) != value || record.Offset > read.Load() {
				t.Errorf("partition %d: after %d records came %s at offset %d", record.Partition, read.Load(), record.Value, record.Offset)
				return
			}
			read.Store(max(read.Load(), record.Offset+1))
		}
	}
}

// awaitProgress waits until each partition has carried a record that is sent from now on.
func (f *recordFlow) awaitProgress(t *testing.T) {
	t.Helper()
	f.awaitRead(t, 2) // one record may be on its way already
}

// finish stops the producer and waits until all that it sent has been read.
func (f *recordFlow) finish(t *testing.T) {
	t.Helper()
	f.stopping.Store(true)
	f.producing.Wait()
	f.awaitRead(t, 0)
}

func (f *recordFlow) awaitRead(t *testing.T, beyondAcknowledged int64) {
	t.Helper()
	for partition := range f.read {
		wanted := f.acknowledged[partition].Load() + beyondAcknowledged
		harness.Eventually(t, func() error {
			if read := f.read[partition].Load(); read < wanted {
				return fmt.Errorf("partition %d: %d records acknowledged, %d read, want %d", partition, f.acknowledged[partition].Load(), read, wanted)
			}
			return nil
		})
	}
}
