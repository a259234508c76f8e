package expose

import (
	"testing"

	"kubectl-kafka/test/sandbox"
	"kubectl-kafka/test/sandbox/kubeapi"
)

func TestErrorNamesItsCauseAndFix(t *testing.T) {
	t.Parallel()
	deny := func(rights ...string) func(*sandbox.Cluster) {
		return func(c *sandbox.Cluster) { c.API.Deny(rights...) }
	}
	status := func(status sandbox.Status) func(*sandbox.Cluster) {
		return func(c *sandbox.Cluster) { c.SetStatus(status) }
	}
	addAudit := func(c *sandbox.Cluster) { c.AddKafka("kafka", "audit") }

	for name, test := range map[string]struct {
		options sandbox.Options
		prepare func(*sandbox.Cluster)
		args    []string
		want    []string
	}{
		"no such cluster":       {prepare: addAudit, args: []string{"evnets"}, want: []string{"evnets", "kafka", "audit", "my-cluster"}},
		"several, none named":   {options: sandbox.Options{Name: "events"}, prepare: addAudit, want: []string{"audit", "events"}},
		"none in the namespace": {args: []string{"-n", "shop"}, want: []string{"shop", "-n"}},
		"no cluster, no list":   {prepare: deny("list kafkas"), args: []string{"evnets"}, want: []string{"evnets", "kafka"}},
		"no Strimzi":            {options: sandbox.Options{StrimziVersions: []string{}}, want: []string{"Strimzi", "not installed"}},
		"not ready": {
			prepare: status(sandbox.NotReady),
			want:    []string{"my-cluster", "kafka", sandbox.NotReadyReason, sandbox.NotReadyMessage, "--allow-unready"},
		},
		"paused":           {prepare: status(sandbox.Paused), want: []string{"my-cluster", "aused", "--allow-unready"}},
		"no status":        {prepare: status(sandbox.Unreconciled), want: []string{"my-cluster", "--allow-unready"}},
		"no such listener": {args: []string{"-l", "Plain"}, want: []string{"Plain", "plain"}},
		"no listeners":     {options: sandbox.Options{Listeners: []sandbox.Listener{}}, want: []string{"my-cluster", "listener"}},
		"no usable listener": {
			options: sandbox.Options{Listeners: []sandbox.Listener{sandbox.MutualTLSListener}}, want: []string{"mtls", "--kafka-user"},
		},
		"no brokers":            {prepare: addAudit, args: []string{"audit"}, want: []string{"audit", "kafka", "broker"}},
		"may not get":           {prepare: deny("get kafkas", "list kafkas", "watch kafkas"), want: []string{"get", "kafkas"}},
		"may not forward":       {prepare: deny("create pods/portforward", "get pods/portforward"), want: []string{"create", "pods/portforward"}},
		"may not find brokers":  {prepare: func(c *sandbox.Cluster) { c.API.AllowOnly("get kafkas") }, want: []string{"list", "kafkanodepools"}},
		"token refused":         {prepare: func(c *sandbox.Cluster) { c.API.AcceptTokens() }, want: []string{"credentials"}},
		"API server down":       {prepare: (*sandbox.Cluster).StopAPIServer, want: []string{"127.0.0.1", "refused"}},
		"--cluster for -c":      {args: []string{"--cluster", "my-cluster"}, want: []string{"--cluster", "-c my-cluster"}},
		"unknown context":       {args: []string{"--context", "prod"}, want: []string{"prod"}},
		"two names":             {args: []string{"events", "-c", "audit"}, want: []string{"events", "audit"}},
		"port out of range":     {args: []string{"-p", "65536"}, want: []string{"65536", "65535"}},
		"unknown output format": {args: []string{"-o", "yaml"}, want: []string{"yaml", "json", "env", "properties", "kcat"}},
		"unknown API to log": {
			prepare: (*sandbox.Cluster).StopAPIServer, args: []string{"--log-api", "Metdata"},
			want: []string{`invalid --log-api: unknown Kafka API "Metdata"`},
		},
		"API to trace by number": {args: []string{"--trace-api", "3"}, want: []string{"--trace-api", `"3"`}},
		"no upgrade passes": {
			prepare: func(c *sandbox.Cluster) { c.API.RefuseUpgrades(kubeapi.SPDY, kubeapi.WebSocket) },
			want:    []string{"my-cluster-broker-", kubeapi.GatewayRefusal},
		},
		"no broker listens": {
			options: sandbox.Options{Brokers: []int32{0}}, prepare: func(c *sandbox.Cluster) { c.StopContainer(0) },
			want: []string{"my-cluster-broker-0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sandbox.Start(t, test.options)
			if test.prepare != nil {
				test.prepare(cluster)
			}
			wantFailure(t, exposeCommand(cluster, test.args...), test.want...)
		})
	}
}
