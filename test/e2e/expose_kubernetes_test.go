//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

// mustReadThrough proves that every broker can be reached, by reading a topic with a leader on each.
func mustReadThrough(t *testing.T, exposed *harness.Exposed) {
	t.Helper()
	topic, values := seededTopic(t)
	consumer := cluster.Client(t, kgo.SeedBrokers(exposed.BootstrapServers), kgo.Dialer(localOnlyDialer(t)), kgo.ConsumeTopics(topic))
	defer consumer.Close()
	sameValues(t, pollValues(t, consumer, len(values)), values)
}

func TestExposeOnStrimziV1beta2(t *testing.T) {
	t.Parallel()
	older := cluster.StartV1beta2(t)

	for _, shape := range []struct{ name, namespace, podPrefix string }{
		{"node pools", rig.Namespace, "my-cluster-dual-role-"},
		{"ZooKeeper", rig.ZooKeeperNamespace, "my-cluster-kafka-"},
	} {
		t.Run(shape.name, func(t *testing.T) {
			exposed := cluster.Expose(t, "--kubeconfig", older.Kubeconfig, "-n", shape.namespace)

			var pods []string
			for _, broker := range exposed.Brokers {
				pods = append(pods, broker.Pod)
			}
			sameValues(t, pods, []string{shape.podPrefix + "0", shape.podPrefix + "1", shape.podPrefix + "2"})
			mustReadThrough(t, exposed)
		})
	}
}

// The records are larger than any buffer or frame on the way.
func TestEachUpgradeProtocolCarriesLargeRecords(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"websocket", "SPDY/3.1"} {
		t.Run(protocol, func(t *testing.T) {
			exposed := cluster.Expose(t, "--kubeconfig", cluster.Gateway(t, protocol))
			client := cluster.Client(t, kgo.SeedBrokers(exposed.BootstrapServers), kgo.ProducerBatchCompression(kgo.NoCompression()))
			topic, value := cluster.Topic(t, 1), strings.Repeat(rand.Text(), 30_000)

			harness.NoError(t, client.ProduceSync(harness.Context(t), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
			client.AddConsumeTopics(topic)

			if got := pollValues(t, client, 1)[0]; got != value {
				t.Errorf("%d bytes came back, which differ from the %d that were sent", len(got), len(value))
			}
		})
	}
}

func TestExposeNamesTheClustersThatExist(t *testing.T) {
	t.Parallel()
	mustRefuse(t, cluster.Plugin(t, "expose", "-p", "0", "absent"), "absent", rig.ClusterName)
}

func TestClustersListsReadinessAndListeners(t *testing.T) {
	t.Parallel()
	listing := cluster.Output(t, cluster.Plugin(t, "clusters", "-A"))
	harness.WantText(t, listing, rig.Namespace, rig.ClusterName, "plain", "mtls", "scram-sha-512")
}

func TestDoctorWalksThePathOfALogin(t *testing.T) {
	t.Parallel()
	report := cluster.Output(t, cluster.Plugin(t, "doctor", "--kafka-user", rig.ScramUser))
	harness.WantText(t, strings.ToLower(report), "rights", "resource", "listener", "tunnel", "tls", "login", "metadata")
}

func TestExposeRunsACommandAndReturnsItsStatus(t *testing.T) {
	t.Parallel()
	topic, values := seededTopic(t)
	script := `kcat -b "$KAFKA_BOOTSTRAP_SERVERS" -m 30 -C -e -t "$0" && exit 3`

	result := cluster.Run(t, cluster.Plugin(t, "expose", "-p", "0", "--", "sh", "-c", script, topic))

	sameValues(t, strings.Fields(result.Stdout), values)
	if result.ExitCode != 3 {
		t.Errorf("exit status %d, want the command's 3", result.ExitCode)
	}
}

func TestPrintedConfigurationsWorkInTheirClients(t *testing.T) {
	t.Parallel()
	printed := func(t *testing.T, format string) string {
		process := cluster.Start(t, cluster.Plugin(t, "expose", "-p", "0", "-o", format))
		process.Stdout.WaitFor("bootstrap.servers")
		return savedFile(t, "client.conf", process.Stdout.String())
	}

	t.Run("kcat", func(t *testing.T) {
		harness.WantText(t, cluster.Output(t, cluster.Command("kcat", "-F", printed(t, "kcat"), "-m", "30", "-L")), "3 brokers")
	})
	t.Run("properties", func(t *testing.T) {
		report := cluster.Output(t, cluster.Command("kafka-producer-perf-test", "--command-config", printed(t, "properties"),
			"--topic", cluster.Topic(t, 1), "--num-records", "5", "--record-size", "10", "--throughput", "-1"))
		harness.WantText(t, report, "5 records sent")
	})
}

// greetingService adds a Service that answers HTTP on the port that it returns.
func greetingService(t *testing.T, name string) (port int) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	t.Cleanup(server.Close)
	port = harness.FreePorts(t)
	cluster.AddService(t, name, int32(port), server.Listener.Addr().String())
	return port
}

// mustReachGreeting checks that the Service of greetingService answers where expose says that it does.
func mustReachGreeting(t *testing.T, exposed *harness.Exposed, name string) {
	t.Helper()
	address := exposed.Stderr.WaitMatch(name + `.*(127\.0\.0\.1:\d+)`)[1]
	response, err := (&http.Client{Timeout: harness.Patience}).Get("http://" + address)
	harness.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	harness.NoError(t, err)
	harness.WantText(t, string(body), "hello")
}

func TestExposeForwardsAService(t *testing.T) {
	t.Parallel()
	const name = "greeting"
	exposed := cluster.Expose(t, "--forward", fmt.Sprintf("svc/%s:%d", name, greetingService(t, name)))
	mustReachGreeting(t, exposed, name)
}
