package expose

import (
	"regexp"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
	"kubectl-kafka/test/sandbox/kubeapi"
)

func wantLine(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile("(?mi)" + pattern).MatchString(text) {
		t.Errorf("no line matches %s in:\n%s", pattern, text)
	}
}

func TestClustersListsReadinessBrokersAndListeners(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Listeners: []sandbox.Listener{sandbox.PlainListener, sandbox.SCRAMListener}})
	cluster.AddKafka("shop", "audit")

	here := harness.Run(t, cluster.Command("clusters")).Stdout
	wantLine(t, here, `^my-cluster\s+(true|ready|yes)\s+3\b.*plain.*scram.*scram-sha-512`)
	wantNoText(t, here, "audit")

	cluster.SetStatus(sandbox.NotReady)
	everywhere := harness.Run(t, cluster.Command("clusters", "-A")).Stdout
	wantLine(t, everywhere, `^kafka\s+my-cluster\s+(false|not ?ready|no)\b`)
	wantLine(t, everywhere, `^shop\s+audit\s`)
}

func TestClustersSaysWhyItListsNothing(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	empty := harness.Run(t, cluster.Command("clusters", "-n", "shop"))
	if empty.Stdout != "" || empty.ExitCode != 0 {
		t.Errorf("an empty namespace gave %+v", empty)
	}
	harness.WantText(t, empty.Stderr, "shop")

	cluster.API.Deny("list kafkas")
	wantFailure(t, cluster.Command("clusters"), "list", "kafkas")
}

var doctorSteps = []string{"rights", "resource", "listener", "tunnel", "TLS", "login", "metadata"}

func startSecuredCluster(t *testing.T) *sandbox.Cluster {
	cluster := sandbox.Start(t, sandbox.Options{Listeners: []sandbox.Listener{sandbox.SCRAMListener}})
	cluster.AddUser(sandbox.User{Name: "app", Authentication: sandbox.SCRAM})
	return cluster
}

func TestDoctorTimesEveryStep(t *testing.T) {
	t.Parallel()
	result := harness.Run(t, startSecuredCluster(t).Command("doctor", "my-cluster", "--kafka-user", "app"))
	if result.ExitCode != 0 {
		t.Errorf("the status is %d", result.ExitCode)
	}
	for _, step := range doctorSteps {
		wantLine(t, result.Stdout, `\b`+step+`\s.*\d ?[mµ]?s\b`)
	}
}

func TestDoctorStopsAtTheFirstStepThatFails(t *testing.T) {
	t.Parallel()
	for step, test := range map[string]struct {
		prepare func(*sandbox.Cluster)
		args    []string
		fix     string
	}{
		"rights":   {prepare: func(c *sandbox.Cluster) { c.API.Deny("create pods/portforward", "get pods/portforward") }, fix: "pods/portforward"},
		"resource": {prepare: func(c *sandbox.Cluster) { c.SetStatus(sandbox.NotReady) }, fix: "--allow-unready"},
		"listener": {prepare: func(*sandbox.Cluster) {}, args: []string{"-l", "plain"}, fix: "scram"},
		"tunnel":   {prepare: func(c *sandbox.Cluster) { c.API.RefuseUpgrades(kubeapi.SPDY, kubeapi.WebSocket) }, fix: kubeapi.GatewayRefusal},
		"TLS":      {prepare: func(c *sandbox.Cluster) { c.Forge(sandbox.UnrelatedCA) }, fix: "--kafka-ca"},
		"login":    {prepare: func(c *sandbox.Cluster) { c.RevokeUser("app") }, fix: "credentials"},
	} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			cluster := startSecuredCluster(t)
			test.prepare(cluster)

			result := harness.Run(t, cluster.Command(append([]string{"doctor", "--kafka-user", "app"}, test.args...)...))

			lines := strings.Split(strings.TrimSpace(result.Stdout), "\n")
			wantLine(t, lines[len(lines)-1], `\b`+step+`\b.*\bfail|\bfail.*\b`+step+`\b`)
			harness.WantText(t, result.Stdout+result.Stderr, test.fix)
			if result.ExitCode != 1 {
				t.Errorf("the status is %d, want 1", result.ExitCode)
			}
		})
	}
}
