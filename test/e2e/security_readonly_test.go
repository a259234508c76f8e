//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

func TestReadOnlyWithTheJavaTools(t *testing.T) {
	t.Parallel()
	exposed := cluster.Expose(t, "--read-only")
	topic, values := seededTopic(t)
	missing, group := rig.Name(t), rig.Name(t)
	consumer := func(args ...string) harness.Command {
		return javaTool(exposed, "kafka-console-consumer", append(args, "--from-beginning", "--max-messages", fmt.Sprint(len(values)))...)
	}

	sameValues(t, javaRecords(cluster.Output(t, consumer("--topic", topic)), "seeded-"), values)

	curious := cluster.Start(t, consumer("--topic", missing)) // it asks for the topic to be created
	curious.Stderr.WaitFor(missing, "UNKNOWN_TOPIC_OR_PARTITION")
	curious.Interrupt()

	// The console tools exit with 0 after some of these refusals.
	for name, c := range map[string]struct {
		command harness.Command
		refusal string
	}{
		"produce":        {withInput(javaTool(exposed, "kafka-console-producer", "--topic", topic), []string{"written"}), "AuthorizationException"},
		"join a group":   {consumer("--topic", topic, "--group", group), "GroupAuthorizationException"},
		"delete a topic": {javaTool(exposed, "kafka-topics", "--delete", "--topic", topic), "TopicAuthorizationException"},
		"alter a config": {javaTool(exposed, "kafka-configs", "--alter", "--topic", topic, "--add-config", "retention.ms=1"), "TopicAuthorizationException"},
	} {
		t.Run(name, func(t *testing.T) {
			result := cluster.Run(t, c.command)
			harness.WantText(t, result.Stdout+result.Stderr, c.refusal)
		})
	}

	admin, ctx := cluster.Admin(t), harness.Context(t)
	ends, err := admin.ListEndOffsets(ctx, topic)
	harness.NoError(t, err)
	for partition := range int32(3) {
		if end, _ := ends.Lookup(topic, partition); end.Offset != 2 {
			t.Errorf("partition %d ends at %d, want 2 as before", partition, end.Offset)
		}
	}
	configs, err := admin.DescribeTopicConfigs(ctx, topic)
	harness.NoError(t, err)
	for _, config := range configs[0].Configs {
		if config.Key == "retention.ms" && config.MaybeValue() == "1" {
			t.Error("retention.ms was changed")
		}
	}
	topics, err := admin.ListTopics(ctx)
	harness.NoError(t, err)
	if topics.Has(missing) {
		t.Error("asking for a missing topic created it")
	}
	if got := groupProtocol(t, group); got != "absent" {
		t.Errorf("the refused group exists, as %q", got)
	}
}
