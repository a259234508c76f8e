//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/records"
	"kubectl-kafka/test/rig"
)

func recordsKafka() records.Kafka {
	return records.Kafka{
		Command: cluster.Plugin,
		Client:  cluster.Client,
		Compact: func(testing.TB) {}, // the brokers' cleaner does it
		Topic: func(t testing.TB, partitions int32, config map[string]*string) string {
			name := rig.Name(t)
			cluster.CreateTopic(t, name, partitions, 3, config)
			return name
		},
	}
}

func TestRecordsCases(t *testing.T) {
	t.Parallel()
	records.Cases(t, recordsKafka())
}

func TestRecordsDenialsNameTopicAndOperation(t *testing.T) {
	t.Parallel()
	k, visible, hidden := recordsKafka(), cluster.Topic(t, 1), cluster.Topic(t, 1)
	cluster.Deny(t, visible, kadm.OpRead, kadm.OpWrite)
	cluster.Deny(t, hidden, kadm.OpAll)
	k.Fails(t, "", []string{"snoop", visible}, visible, "operation Read")
	k.Fails(t, "x\n", []string{"produce", visible}, visible, "operation Write", "0 records written")
	k.Fails(t, "", []string{"snoop", hidden}, hidden, "operation Describe")
}

func TestRecordsBrokerWithTLSAndLogin(t *testing.T) {
	t.Parallel()
	k, topic := recordsKafka(), cluster.Topic(t, 3)
	ca := filepath.Join(t.TempDir(), "ca.crt")
	if err := os.WriteFile(ca, []byte(cluster.ClusterCA.Cert), 0o600); err != nil {
		t.Fatal(err)
	}
	snoop := []string{"snoop", topic, "-b", cluster.DirectSecure()}
	trust := []string{"--kafka-ca", ca, "--kafka-server-name", rig.BootstrapName}
	as := func(password string) []string {
		return append([]string{"-b", cluster.DirectSecure(), "-k", "security.protocol=SASL_SSL", "-k", "sasl.mechanism=PLAIN",
			"-k", "sasl.username=" + rig.PlainUser, "-k", "sasl.password=" + password}, trust...)
	}
	k.Output(t, "tea\n", append([]string{"produce", topic}, as(rig.Password)...)...)
	records.Equal(t, "the record", k.Values(t, append(as(rig.Password), topic)...), "tea")
	k.Fails(t, "", snoop, "--kafka-tls")
	k.Fails(t, "", append(snoop, "--kafka-tls", "--kafka-server-name", rig.BootstrapName), "--kafka-ca")
	k.Fails(t, "", append(snoop, trust...), "--kafka-username")
	k.Fails(t, "", append([]string{"topics"}, as("wrong")...), "refused")
}

func TestRecordsGroupsOfBothProtocols(t *testing.T) {
	t.Parallel()
	k, topic := recordsKafka(), cluster.Topic(t, 1)
	cluster.Seed(t, topic, kgo.StringRecord("a"), kgo.StringRecord("b"), kgo.StringRecord("c"))
	for protocol, option := range map[string]kgo.Opt{"classic": kgo.Balancers(kgo.RangeBalancer()), "consumer": kgo.ServerSideBalancer()} {
		group := rig.Name(t)
		member := cluster.Client(t, option, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(), kgo.ClientID("till"))
		if err := member.CommitRecords(t.Context(), member.PollRecords(harness.Context(t), 1).Records()...); err != nil {
			t.Fatal(err)
		}
		listed, err := (&kmsg.ListGroupsRequest{TypesFilter: []string{protocol}}).RequestWith(t.Context(), member)
		if err != nil || !strings.Contains(fmt.Sprint(listed.Groups), group) {
			t.Fatalf("the group does not use the %s protocol: %v", protocol, err)
		}
		var got struct {
			Lag     int
			Members []struct{ ID, ClientID string }
			Offsets []struct{ Member string }
		}
		text := k.Output(t, "", "groups", group, "-o", "json")
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Lag != 2 || len(got.Members) != 1 ||
			got.Members[0].ClientID != "till" || got.Offsets[0].Member != got.Members[0].ID {
			t.Errorf("the %s group is %s", protocol, text)
		}
	}
}
