//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
)

// mustRefuse runs a command of the plugin that must exit with 1 and a message that holds every part.
func mustRefuse(t *testing.T, command harness.Command, parts ...string) harness.Result {
	t.Helper()
	result := cluster.Run(t, command)
	if result.ExitCode != 1 {
		t.Errorf("exit status %d, want 1", result.ExitCode)
	}
	harness.WantText(t, result.Stderr, parts...)
	return result
}

// sameValues compares without regard to order, as records of different partitions have none.
func sameValues(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// numberedValues returns PREFIX-0, PREFIX-1 and so on.
func numberedValues(prefix string, count int) []string {
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprint(prefix, "-", i)
	}
	return values
}

// seededTopic makes a topic with a leader on each broker and two records in each partition.
func seededTopic(t *testing.T) (topic string, values []string) {
	t.Helper()
	topic, values = cluster.Topic(t, 3), numberedValues("seeded", 6)
	cluster.Seed(t, topic, spreadRecords(values)...)
	return topic, values
}

// spreadRecords deals values out to three partitions.
func spreadRecords(values []string) []*kgo.Record {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Partition: int32(i % 3), Value: []byte(value)}
	}
	return records
}

// pollValues reads until it has at least count records.
func pollValues(t *testing.T, client *kgo.Client, count int) (values []string) {
	t.Helper()
	for ctx := harness.Context(t); len(values) < count; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			t.Fatalf("after %d of %d records: %v", len(values), count, err)
		}
		fetches.EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) })
	}
	return values
}

// mustHaveCommitted checks, past the plugin, that a group has committed an offset for each of three partitions.
func mustHaveCommitted(t *testing.T, group, topic string) {
	t.Helper()
	offsets, err := cluster.Admin(t).FetchOffsets(harness.Context(t), group)
	harness.NoError(t, err)
	for partition := range int32(3) {
		if committed, ok := offsets.Lookup(topic, partition); !ok || committed.At < 1 {
			t.Errorf("group %s has committed nothing for partition %d", group, partition)
		}
	}
}

func withInput(command harness.Command, lines []string) harness.Command {
	command.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return command
}

func savedFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	harness.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
