//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

func javaTool(exposed *harness.Exposed, tool string, args ...string) harness.Command {
	return cluster.Command(tool, append([]string{"--bootstrap-server", exposed.BootstrapServers}, args...)...)
}

func TestJavaToolsCreateProduceAndConsume(t *testing.T) {
	t.Parallel()
	exposed, topic, values := cluster.Expose(t), rig.Name(t), numberedValues("java", 30)

	cluster.Output(t, javaTool(exposed, "kafka-topics", "--create", "--topic", topic, "--partitions", "3"))
	var keyed []string // the keys spread the records over all partitions
	for _, value := range values {
		keyed = append(keyed, value+"\t"+value)
	}
	producer := javaTool(exposed, "kafka-console-producer", "--topic", topic, "--reader-property", "parse.key=true")
	cluster.Output(t, withInput(producer, keyed))

	for _, protocol := range []string{"classic", "consumer"} {
		t.Run(protocol+" group protocol", func(t *testing.T) {
			group := rig.Name(t)
			output := cluster.Output(t, javaTool(exposed, "kafka-console-consumer", "--topic", topic, "--group", group,
				"--command-property", "group.protocol="+protocol, "--from-beginning", "--max-messages", fmt.Sprint(len(values))))

			sameValues(t, javaRecords(output, "java-"), values)
			mustHaveCommitted(t, group, topic)
			if got := groupProtocol(t, group); got != protocol {
				t.Errorf("the broker lists the group as %q", got)
			}
		})
	}
}

func groupProtocol(t *testing.T, group string) string {
	t.Helper()
	listing, err := kmsg.NewPtrListGroupsRequest().RequestWith(harness.Context(t), cluster.Client(t))
	harness.NoError(t, err)
	for _, listed := range listing.Groups {
		if listed.Group == group {
			return strings.ToLower(listed.GroupType)
		}
	}
	return "absent"
}

// javaRecords leaves out the notices that the console tools print among the records.
func javaRecords(output, prefix string) (values []string) {
	for _, line := range strings.Split(output, "\n") {
		if strings.HasPrefix(line, prefix) {
			values = append(values, line)
		}
	}
	return values
}

func TestJavaShareGroup(t *testing.T) {
	t.Parallel()
	exposed, group := cluster.Expose(t), rig.Name(t)
	topic, values := seededTopic(t)
	shareFromEarliest(t, group)

	output := cluster.Output(t, javaTool(exposed, "kafka-console-share-consumer", "--topic", topic, "--group", group,
		"--max-messages", fmt.Sprint(len(values))))

	sameValues(t, javaRecords(output, "seeded-"), values)
}

// shareFromEarliest sets where a share group starts, which is the group's setting and not the client's.
func shareFromEarliest(t *testing.T, group string) {
	t.Helper()
	request := kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "share.auto.offset.reset", Value: new("earliest")}},
	}}}
	response, err := request.RequestWith(harness.Context(t), cluster.Client(t))
	harness.NoError(t, err)
	harness.NoError(t, kerr.ErrorForCode(response.Resources[0].ErrorCode))
}

func TestJavaTransactions(t *testing.T) {
	t.Parallel()
	const count = 200
	exposed, topic := cluster.Expose(t), cluster.Topic(t, 3)

	cluster.Output(t, javaTool(exposed, "kafka-producer-perf-test", "--topic", topic, "--transactional-id", rig.Name(t),
		"--transaction-duration-ms", "100", "--num-records", fmt.Sprint(count), "--record-size", "1000", "--throughput", "-1"))

	reader := cluster.Client(t, kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if got := len(pollValues(t, reader, count)); got != count {
		t.Errorf("%d records were committed, want %d", got, count)
	}
}

// The tool asks with DescribeCluster, not Metadata.
func TestJavaAdminToolSeesLocalAddresses(t *testing.T) {
	t.Parallel()
	exposed := cluster.Expose(t)

	listing := cluster.Output(t, cluster.Command("kafka-cluster", "list-endpoints", "--bootstrap-server", exposed.BootstrapServers))

	rows := strings.Join(strings.Fields(listing), " ")
	for _, broker := range exposed.Brokers {
		harness.WantText(t, rows, fmt.Sprint(broker.ID, " ", strings.Replace(broker.Address, ":", " ", 1)))
	}
}
