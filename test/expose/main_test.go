// Package expose tests the built binary's expose, clusters and doctor commands against the sandbox.
package expose

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

const topic = "orders"

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them can run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// startCluster runs the usual cluster: brokers 0, 1 and 2, each leading the partition of its number.
func startCluster(t *testing.T) *sandbox.Cluster {
	t.Helper()
	return sandbox.Start(t, sandbox.Options{Topics: map[string]int32{topic: 3}})
}

// exposeCommand uses free ports, unless args has a -p of its own.
func exposeCommand(cluster *sandbox.Cluster, args ...string) harness.Command {
	return cluster.Command(append([]string{"expose", "-p", "0"}, args...)...)
}

func expose(t *testing.T, cluster *sandbox.Cluster, args ...string) *harness.Exposed {
	t.Helper()
	return harness.AwaitExposed(harness.Start(t, exposeCommand(cluster, append([]string{"-o", "json"}, args...)...)))
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func hostPort(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// wantFailure runs a command that must end with one error that holds all parts.
func wantFailure(t *testing.T, command harness.Command, parts ...string) {
	t.Helper()
	result := harness.Run(t, command)
	if result.ExitCode != 1 || result.Stdout != "" {
		t.Errorf("the status is %d and stdout %q, want 1 and nothing", result.ExitCode, result.Stdout)
	}
	_, message, _ := strings.Cut("\n"+result.Stderr, "\nerror: ")
	harness.WantText(t, message, parts...)
	wantNoText(t, message, "\nerror: ")
}

// connect returns a connection that has reached its broker.
func connect(t *testing.T, address string) *rawkafka.Conn {
	t.Helper()
	conn := rawkafka.Open(t, address)
	listBrokers(t, conn)
	return conn
}

// listBrokers returns the brokers' addresses by node id.
func listBrokers(t *testing.T, conn *rawkafka.Conn) map[int32]string {
	t.Helper()
	addresses := map[int32]string{}
	for _, broker := range rawkafka.Ask[*kmsg.MetadataResponse](t, conn, rawkafka.ListBrokers()).Brokers {
		addresses[broker.NodeID] = hostPort(broker.Host, broker.Port)
	}
	return addresses
}

func addressesOf(endpoints harness.Endpoints) map[int32]string {
	addresses := map[int32]string{}
	for _, broker := range endpoints.Brokers {
		addresses[broker.ID] = broker.Address
	}
	return addresses
}

func awaitAnswer(t *testing.T, address string) {
	t.Helper()
	harness.Eventually(t, func() error {
		_, err := rawkafka.Probe(address, harness.Patience)
		return err
	})
}

// awaitClose fails unless the other end closes the connection without another byte.
func awaitClose(t *testing.T, conn net.Conn) {
	t.Helper()
	if n, err := conn.Read(make([]byte, 1)); n > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the connection to %s was not closed: read %d bytes, %v", conn.RemoteAddr(), n, err)
	}
}

func awaitPortClosed(t *testing.T, address string) {
	t.Helper()
	harness.Eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return nil
		}
		conn.Close()
		return fmt.Errorf("%s still listens", address)
	})
}

func awaitTunnels(t *testing.T, cluster *sandbox.Cluster, atMost int) {
	t.Helper()
	harness.Eventually(t, func() error {
		if open := cluster.Kubelet.Tunnels(); open > atMost {
			return fmt.Errorf("%d tunnels are open, want at most %d", open, atMost)
		}
		return nil
	})
}

// awaitRequests waits until the API server has counted some requests of a kind.
func awaitRequests(t *testing.T, cluster *sandbox.Cluster, kind string, atLeast int) {
	t.Helper()
	harness.Eventually(t, func() error {
		if requests := cluster.API.Requests(); requests[kind] < atLeast {
			return fmt.Errorf("want %d of %q in %v", atLeast, kind, requests)
		}
		return nil
	})
}
