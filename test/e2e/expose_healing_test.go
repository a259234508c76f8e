//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

func TestNoAcknowledgedRecordIsLostWhileTheClusterChanges(t *testing.T) {
	const newBroker = 7
	exposed, topic := cluster.Expose(t), cluster.Topic(t, 3)
	flow := startRecordFlow(t, exposed.BootstrapServers, topic)
	flow.awaitProgress(t)

	for _, id := range rig.Brokers {
		cluster.RestartBroker(t, id)
		electPreferredLeaders(t)
		flow.awaitProgress(t)
	}

	cluster.RestartAPIServer(t)
	flow.awaitProgress(t)

	scaleIn := cluster.ScaleOut(t, newBroker)
	reassign(t, topic, newBroker, 1, 2)
	flow.awaitProgress(t)
	grown := awaitReadyBrokers(t, exposed, 4)
	if !slices.Equal(grown[:3], exposed.Brokers) || grown[3].ID != newBroker {
		t.Errorf("the brokers went from %v to %v", exposed.Brokers, grown)
	}

	reassign(t, topic, 0, 1, 2)
	scaleIn()
	flow.awaitProgress(t)
	if shrunk := awaitReadyBrokers(t, exposed, 3); !slices.Equal(shrunk, exposed.Brokers) {
		t.Errorf("the brokers went from %v to %v", exposed.Brokers, shrunk)
	}
	if conn, err := net.Dial("tcp", grown[3].Address); err == nil {
		conn.Close()
		t.Errorf("%s still listens after its broker has gone", grown[3].Address)
	}

	flow.finish(t)
	if status := exposed.Interrupt(); status != 0 {
		t.Errorf("Ctrl+C gave exit status %d", status)
	}
}

func awaitReadyBrokers(t *testing.T, exposed *harness.Exposed, count int) (brokers []harness.Endpoint) {
	t.Helper()
	harness.Eventually(t, func() error {
		brokers = exposed.Latest().Brokers
		if len(brokers) != count || slices.ContainsFunc(brokers, func(b harness.Endpoint) bool { return !b.Ready }) {
			return fmt.Errorf("expose lists %v, want %d ready brokers", brokers, count)
		}
		return nil
	})
	return brokers
}

// electPreferredLeaders gives a broker that has returned its partitions back, so that the clients must reach it again.
func electPreferredLeaders(t *testing.T) {
	t.Helper()
	_, err := cluster.Admin(t).ElectLeaders(harness.Context(t), kadm.ElectPreferredReplica, nil)
	harness.NoError(t, err)
}

// reassign moves partition 0 to the given replicas, and waits until the first of them leads it.
func reassign(t *testing.T, topic string, replicas ...int32) {
	t.Helper()
	client, ctx := cluster.Client(t), harness.Context(t)
	admin := kadm.NewClient(client)
	results, err := admin.AlterPartitionAssignments(ctx, kadm.AlterPartitionAssignmentsReq{topic: {0: replicas}})
	harness.NoError(t, err)
	harness.NoError(t, results.Error())
	harness.Eventually(t, func() error {
		if _, err := admin.ElectLeaders(ctx, kadm.ElectPreferredReplica, kadm.TopicsSet{topic: {0: {}}}); err != nil {
			return err
		}
		return leads(ctx, client, topic, replicas)
	})
}

func leads(ctx context.Context, client *kgo.Client, topic string, replicas []int32) error {
	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}).RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, p := range metadata.Topics[0].Partitions {
		if p.Partition == 0 && p.Leader == replicas[0] && slices.Equal(p.Replicas, replicas) {
			return nil
		}
	}
	return fmt.Errorf("partition 0 is not yet on %v: %+v", replicas, metadata.Topics[0].Partitions)
}
