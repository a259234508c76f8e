// Package security tests the built binary's TLS, logins, read-only mode and traffic view against the sandbox.
package security

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

const (
	topic = "orders"
	// moreThanSpares is enough connections to one broker to need a new one.
	moreThanSpares = 8
)

var (
	passwordListener = sandbox.Listener{Name: "password", Port: 9096, TLS: true, Authentication: sandbox.SASLPlain}
	oauthListener    = sandbox.Listener{Name: "oauth", Port: 9097, TLS: true, Authentication: sandbox.OAuthBearer}
	securedListeners = []sandbox.Listener{sandbox.MutualTLSListener, sandbox.SCRAMListener, passwordListener, oauthListener}
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them can run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// startCluster runs one broker, which is enough wherever the test is about a single connection's set-up.
func startCluster(t *testing.T, listeners ...sandbox.Listener) *sandbox.Cluster {
	t.Helper()
	return sandbox.Start(t, sandbox.Options{Brokers: []int32{0}, Listeners: listeners, Topics: map[string]int32{topic: 1}})
}

func exposeCommand(cluster *sandbox.Cluster, args ...string) harness.Command {
	return cluster.Command(append([]string{"expose", "-p", "0", "-o", "json"}, args...)...)
}

func expose(t *testing.T, cluster *sandbox.Cluster, args ...string) *harness.Exposed {
	t.Helper()
	return harness.AwaitExposed(harness.Start(t, exposeCommand(cluster, args...)))
}

// plainClient has no security settings at all.
func plainClient(t *testing.T, exposed *harness.Exposed, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(exposed.BootstrapServers))...)
	harness.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func wantRecordsToFlow(t *testing.T, exposed *harness.Exposed) {
	t.Helper()
	client := plainClient(t, exposed, kgo.ConsumeTopics(topic))
	harness.NoError(t, client.ProduceSync(harness.Context(t), &kgo.Record{Topic: topic, Value: []byte("tea")}).FirstErr())
	fetches := client.PollFetches(harness.Context(t))
	harness.NoError(t, fetches.Err())
	harness.WantText(t, string(fetches.Records()[0].Value), "tea")
}

func listBrokers(t *testing.T, conn *rawkafka.Conn) {
	t.Helper()
	if answer := rawkafka.Ask[*kmsg.MetadataResponse](t, conn, rawkafka.ListBrokers()); len(answer.Brokers) == 0 {
		t.Fatal("no brokers are listed")
	}
}

// awaitNewConnections passes only once connections that are made from now on work.
func awaitNewConnections(t *testing.T, exposed *harness.Exposed) {
	t.Helper()
	harness.Eventually(t, func() error {
		for range moreThanSpares {
			if _, err := rawkafka.Probe(exposed.Broker(0).Address, harness.Patience); err != nil {
				return err
			}
		}
		return nil
	})
}

// wantFailure runs a command that must fail before it offers a port, and returns all that it logged.
func wantFailure(t *testing.T, command harness.Command, parts ...string) string {
	t.Helper()
	process := harness.Start(t, command)
	harness.WantText(t, process.Stderr.WaitMatch(`^error: .*`)[0], parts...)
	if code := process.Wait(); code != 1 || process.Stdout.String() != "" {
		t.Errorf("the status is %d and stdout %q, want 1 and nothing", code, process.Stdout)
	}
	return process.Stderr.String()
}

func write[T string | []byte](t *testing.T, content T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	replace(t, path, content)
	return path
}

func replace[T string | []byte](t *testing.T, path string, content T) {
	t.Helper()
	harness.NoError(t, os.WriteFile(path+".new", []byte(content), 0o600))
	harness.NoError(t, os.Rename(path+".new", path))
}
