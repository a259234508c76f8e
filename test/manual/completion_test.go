package manual

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
)

const (
	noFiles = ":4"
	files   = ":0"
	// patient keeps a busy machine from meeting the limit that users have.
	patient = "KUBECTL_KAFKA_COMPLETION_TIMEOUT=50s"
)

// complete presses Tab at the end of a line, and returns the words that are offered, followed by the directive.
func complete(t *testing.T, cluster *sandbox.Cluster, line string, env ...string) string {
	t.Helper()
	command := cluster.Command(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)
	command.Env = append(command.Env, env...)
	result := harness.Run(t, command)
	if result.ExitCode != 0 {
		t.Errorf("%q: exit status %d", line, result.ExitCode)
	}
	return strings.Join(strings.Fields(result.Stdout), " ")
}

func startShop(t *testing.T) *sandbox.Cluster {
	cluster := sandbox.Start(t, sandbox.Options{
		Topics:    map[string]int32{"orders": 1, "orders-dead": 1, "payments": 1},
		Listeners: []sandbox.Listener{sandbox.PlainListener, sandbox.SCRAMListener},
	})
	cluster.AddKafka("kafka", "second")
	cluster.AddKafka("staging", "trial")
	cluster.AddUser(sandbox.User{Name: "billing", Authentication: sandbox.SCRAM})
	cluster.EditKubeconfig(func(config *clientcmdapi.Config) {
		staging := *config.Contexts["sandbox"]
		staging.Namespace = "staging"
		config.Contexts["arn:aws:eks/staging"] = &staging
	})
	var offsets kadm.Offsets
	offsets.AddOffset("orders", 0, 0, -1)
	for _, group := range []string{"audit", "billing", "$(date)", "two\nlines", ":8"} {
		harness.NoError(t, kadm.NewClient(cluster.Client(t)).CommitAllOffsets(harness.Context(t), group, offsets))
	}
	return cluster
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	cluster := startShop(t)
	schemas := t.TempDir()
	harness.NoError(t, os.WriteFile(filepath.Join(schemas, "order.avsc"), []byte(`{"type":"record","name":"shop.Order","fields":[{"name":"item","type":"string"}]}`), 0o600))

	for line, want := range map[string]string{
		"sn":                 "snoop " + noFiles,
		"completion p":       "powershell " + noFiles,
		"topics --context ":  "arn:aws:eks/staging sandbox " + noFiles,
		"topics --cluster ":  "sandbox " + noFiles,
		"topics --user ":     "sandbox " + noFiles,
		"topics -n ":         "kafka staging " + noFiles,
		"expose ":            "my-cluster second " + noFiles,
		"doctor -n staging ": "trial " + noFiles,
		"snoop --context arn:aws:eks/staging -c ": "trial " + noFiles,
		"expose -l ":                                        "plain scram " + noFiles,
		"expose second --listener-name=":                    "plain " + noFiles,
		"serve -c second -l ":                               "plain " + noFiles,
		"snoop --kafka-user ":                               "billing " + noFiles,
		"expose second --kafka-user ":                       noFiles,
		"snoop ord":                                         "orders orders-dead " + noFiles,
		"snoop orders ord":                                  "orders-dead " + noFiles,
		"produce -l scram --kafka-user billing p":           "payments " + noFiles,
		"produce -l scram p":                                noFiles,
		"produce orders ":                                   noFiles,
		"topic p":                                           "payments " + noFiles,
		"groups ":                                           "audit billing " + noFiles,
		"expose my-cluster --allow-group b":                 "billing " + noFiles,
		"expose --log-api Metadata,FindC":                   "Metadata,FindCoordinator " + noFiles,
		"expose --trace-api SaslH":                          "SaslHandshake " + noFiles,
		"snoop --schema-dir " + schemas + " --schema ":      "shop.Order " + noFiles,
		"produce --schemaDir " + schemas + " --key-schema ": "shop.Order " + noFiles,
		"snoop --schema ":                                   noFiles,
		"topics -o ":                                        "json name " + noFiles,
		"snoop -o go":                                       "go-template= :6",
		"produce -f ":                                       files,
		"topics --kubeconfig ":                              files,
		"topics --kafka-ca ":                                files,
		"snoop --key ":                                      noFiles,
		"expose my-cluster -- ./grad":                       files,
		"expose -- ./grad":                                  files,
	} {
		t.Run(strings.ReplaceAll(line, schemas, "DIR"), func(t *testing.T) {
			t.Parallel()
			if got := complete(t, cluster, line, patient); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCompletionFollowsVariablesAndDirectBrokers(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Topics: map[string]int32{"orders": 1}, AdvertiseLoopback: true})
	cluster.StopAPIServer()
	if got := complete(t, cluster, "snoop -b "+cluster.DirectAddress()+" o", patient); got != "orders "+noFiles {
		t.Errorf("with -b, got %q", got)
	}
	if got := complete(t, cluster, "snoop o", patient, "KUBECTL_KAFKA_BROKER="+cluster.DirectAddress()); got != "orders "+noFiles {
		t.Errorf("with the variable, got %q", got)
	}
}

// Without its own limit, completion would wait for longer than the harness does.
func TestCompletionGivesUpOnASilentServer(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Topics: map[string]int32{"orders": 1}})
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	harness.NoError(t, err)
	defer silent.Close()
	for line, env := range map[string][]string{
		"snoop --server http://" + silent.Addr().String() + " ": nil,
		"groups -b " + silent.Addr().String() + " ":             {"KUBECTL_KAFKA_COMPLETION_TIMEOUT=100ms"},
	} {
		if got := complete(t, cluster, line, env...); got != noFiles {
			t.Errorf("%q: got %q", line, got)
		}
	}
}
