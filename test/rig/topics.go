package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
)

// Direct returns the address of a plain listener that needs no Kubernetes: its brokers advertise loopback addresses.
func (r *Rig) Direct() string { return r.nodes[0].address(direct) }

// DirectSecure is like Direct, with TLS (ClusterCA, BootstrapName) and SCRAM-SHA-512 or PLAIN.
func (r *Rig) DirectSecure() string { return r.nodes[0].address(directSecure) }

// Client returns a client of the Direct listener. A kgo.SeedBrokers option points it elsewhere.
func (r *Rig) Client(t testing.TB, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(r.Direct())}, options...)...)
	harness.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// Admin returns an admin client of the Direct listener.
func (r *Rig) Admin(t testing.TB) *kadm.Client {
	t.Helper()
	return kadm.NewClient(r.Client(t))
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Name returns a name for a topic or group that no other test uses.
func Name(t testing.TB) string {
	return strings.ToLower(notInNames.ReplaceAllString(t.Name(), "-") + "-" + rand.Text()[:6])
}

// Topic creates a topic with three replicas, whose leaders are spread over the brokers, and returns its name.
func (r *Rig) Topic(t testing.TB, partitions int32) string {
	t.Helper()
	name := Name(t)
	r.CreateTopic(t, name, partitions, 3, nil)
	return name
}

// CreateTopic creates a topic that lasts until the test ends, and waits until every broker knows of it.
func (r *Rig) CreateTopic(t testing.TB, name string, partitions int32, replicas int16, config map[string]*string) {
	t.Helper()
	admin := r.Admin(t)
	_, err := admin.CreateTopic(harness.Context(t), partitions, replicas, config, name)
	harness.NoError(t, err)
	t.Cleanup(func() {
		_, _ = admin.DeleteTopics(patiently(t), name) // the test may have deleted it, or taken away the right to
	})
	r.awaitTopic(t, name)
}

func (r *Rig) awaitTopic(t testing.TB, name string) {
	t.Helper()
	r.awaitOnEachBroker(t, []kmsg.MetadataRequestTopic{{Topic: &name}}, func(topic kmsg.MetadataResponseTopic) error {
		return kerr.ErrorForCode(topic.ErrorCode)
	})
}

// awaitMetadata waits until every broker has applied all changes so far. Brokers apply them in order, so it makes one
// more change and waits for that.
func (r *Rig) awaitMetadata(t testing.TB) {
	t.Helper()
	r.CreateTopic(t, Name(t), 1, 1, nil)
}

// AwaitInSync waits until every broker sees all replicas of all partitions in sync.
func (r *Rig) AwaitInSync(t testing.TB) {
	t.Helper()
	r.awaitOnEachBroker(t, nil, func(topic kmsg.MetadataResponseTopic) error {
		for _, p := range topic.Partitions {
			if len(p.ISR) < len(p.Replicas) {
				return fmt.Errorf("%s/%d has replicas %v, and %v in sync", *topic.Topic, p.Partition, p.Replicas, p.ISR)
			}
		}
		return nil
	})
}

// awaitOnEachBroker waits until the given topics, or all if nil, pass verify in each broker's own metadata.
func (r *Rig) awaitOnEachBroker(t testing.TB, topics []kmsg.MetadataRequestTopic, verify func(kmsg.MetadataResponseTopic) error) {
	t.Helper()
	for _, n := range r.nodes {
		client := r.Client(t, kgo.SeedBrokers(n.address(direct)))
		harness.Eventually(t, func() error {
			metadata, err := (&kmsg.MetadataRequest{Topics: topics}).RequestWith(t.Context(), client.SeedBrokers()[0])
			if err != nil {
				return err
			}
			for _, topic := range metadata.Topics {
				if err := verify(topic); err != nil {
					return fmt.Errorf("on node %d: %w", n.ID, err)
				}
			}
			return nil
		})
		client.Close()
	}
}

// Seed writes records to a topic, each to the partition that it names.
func (r *Rig) Seed(t testing.TB, topic string, records ...*kgo.Record) {
	t.Helper()
	client := r.Client(t, kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer client.Close()
	harness.NoError(t, client.ProduceSync(harness.Context(t), records...).FirstErr())
}

// Deny takes operations on a topic away from everyone, the Direct listener's clients included. A topic without ACLs
// is open to all.
func (r *Rig) Deny(t testing.TB, topic string, operations ...kadm.ACLOperation) {
	t.Helper()
	r.createACLs(t, kadm.NewACLs().Topics(topic).Allow("User:*").Operations(kadm.OpAll))
	r.createACLs(t, kadm.NewACLs().Topics(topic).Deny("User:*").Operations(operations...))
}

// Restrict leaves a topic to one user, such as ScramUser or "CN="+TLSUser.
func (r *Rig) Restrict(t testing.TB, topic, user string) {
	t.Helper()
	r.createACLs(t, kadm.NewACLs().Topics(topic).Allow("User:"+user).Operations(kadm.OpAll))
}

func (r *Rig) createACLs(t testing.TB, acls *kadm.ACLBuilder) {
	t.Helper()
	admin := r.Admin(t)
	results, err := admin.CreateACLs(harness.Context(t), acls.ResourcePatternType(kadm.ACLPatternLiteral))
	harness.NoError(t, err)
	for _, result := range results {
		harness.NoError(t, result.Err)
	}
	r.awaitMetadata(t)
}

// unregister makes the controllers forget a stopped broker. They would otherwise give it replicas of new topics.
func (r *Rig) unregister(ctx context.Context, id int32) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(r.Direct()))
	if err != nil {
		return err
	}
	defer client.Close()
	response, err := (&kmsg.UnregisterBrokerRequest{BrokerID: id}).RequestWith(ctx, client)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.ErrorCode)
}
