package records

import (
	"fmt"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
)

func TestBrokerNeedsNoKubeconfig(t *testing.T) {
	t.Parallel()
	c := sandbox.Start(t, sandbox.Options{Topics: map[string]int32{"direct": 1}, AdvertiseLoopback: true})
	closed := fmt.Sprint("127.0.0.1:", harness.FreePorts(t))
	with := func(variables ...string) Kafka {
		return Kafka{Command: func(_ testing.TB, args ...string) harness.Command { return harness.Command{Args: args, Env: variables} }}
	}
	for name, got := range map[string]string{
		"a flag":                 with().Output(t, "", "topics", "-o", "name", "-b", closed+", PLAINTEXT://"+c.DirectAddress()),
		"a property":             with().Output(t, "", "topics", "-o", "name", "-k", "bootstrap.servers="+c.DirectAddress()),
		"a variable":             with("KUBECTL_KAFKA_BROKER="+c.DirectAddress()).Output(t, "", "topics", "-o", "name"),
		"a flag over a variable": with("KUBECTL_KAFKA_CLUSTER_NAME=other").Output(t, "", "topics", "-o", "name", "-b", c.DirectAddress()),
		"-c over a variable":     with("KUBECTL_KAFKA_BROKER="+closed, "KUBECONFIG="+c.Kubeconfig).Output(t, "", "topics", "-o", "name", "-c", "my-cluster"),
	} {
		Equal(t, name, got, "direct\n")
	}
	for args, want := range map[string]string{
		"-b " + closed:                "connecting to " + closed,
		"-b " + closed + " -c other":  "cannot be used with --cluster-name",
		"-b localhost:":               "is not HOST:PORT",
		"-b " + closed + " -k secret": "--kafka-prop takes NAME=VALUE",
		"--kafka-tls":                 "--listener-name",
	} {
		with().Fails(t, "", append([]string{"topics"}, strings.Fields(args)...), want)
	}
	with("KUBECTL_KAFKA_KAFKA_TLS=perhaps").Fails(t, "", []string{"topics"}, "$KUBECTL_KAFKA_KAFKA_TLS: ")
}
