package records

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
)

// start gives a parallel test a sandbox of its own, which the plugin reaches through Kubernetes.
func start(t *testing.T, topics map[string]int32) (*sandbox.Cluster, Kafka) {
	t.Parallel()
	c := sandbox.Start(t, sandbox.Options{Topics: topics, Kafka: []kfake.Opt{kfake.AllowAutoTopicCreation()}})
	return c, Kafka{
		Command: func(_ testing.TB, args ...string) harness.Command {
			return c.Command(args...)
		},
		Client:  c.Client,
		Compact: func(testing.TB) { c.Kafka.Compact() },
		Topic: func(t testing.TB, partitions int32, config map[string]*string) string {
			name, values := "orders-"+strings.ToLower(rand.Text()[:8]), map[string]string{}
			for key, value := range config {
				values[key] = *value
			}
			harness.NoError(t, c.Kafka.CreateTopic(name, partitions, values))
			return name
		},
	}
}

func TestCases(t *testing.T) {
	_, k := start(t, nil)
	Cases(t, k)
}
