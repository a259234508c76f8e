//go:build e2e

package e2e

import (
	"crypto/x509/pkix"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/rig"
)

// loginCase is one way to log in: its flags, whom Kafka must then take the client for, and what no log may show.
type loginCase struct {
	name      string
	flags     []string
	principal string
	secrets   func() []string
}

func loginCases(t *testing.T) []loginCase {
	t.Helper()
	fixed := func(secrets ...string) func() []string { return func() []string { return secrets } }
	password, passwordFile := fixed(rig.Password), savedFile(t, "password", rig.Password+"\n")
	identity := cluster.ClientsCA.Issue(pkix.Name{CommonName: "from-files"})
	token := rig.Token("from-file", time.Now().Add(time.Hour))
	issuer := startTokenIssuer(t, time.Hour)
	properties := savedFile(t, "client.properties", fmt.Sprintf(`security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
  username=%q password=%q;
`, rig.ScramUser, rig.Password))

	return []loginCase{
		{"TLS", []string{"-l", "tls"}, "ANONYMOUS", fixed()},
		{"KafkaUser with a certificate", []string{"--kafka-user", rig.TLSUser}, "CN=" + rig.TLSUser,
			fixed(keyBody(storedSecret(t, "kafka-"+rig.TLSUser, "user.key")))},
		{"KafkaUser with SCRAM", []string{"--kafka-user", rig.Namespace + "/" + rig.ScramUser}, rig.ScramUser, password},
		{"certificate files", []string{"-l", "mtls", "--kafka-cert", savedFile(t, "user.crt", identity.Cert),
			"--kafka-key", savedFile(t, "user.key", identity.Key)}, "CN=from-files", fixed(keyBody(identity.Key))},
		{"PLAIN", []string{"-l", "password", "--kafka-sasl-mechanism", "PLAIN",
			"--kafka-username", rig.PlainUser, "--kafka-password-file", passwordFile}, rig.PlainUser, password},
		{"SCRAM-SHA-256", []string{"-l", "password", "--kafka-sasl-mechanism", "SCRAM-SHA-256",
			"--kafka-username", rig.ScramUser, "--kafka-password-file", passwordFile}, rig.ScramUser, password},
		{"OAuth token file", []string{"-l", "oauth", "--kafka-token-file", savedFile(t, "token", token)}, "from-file", fixed(token)},
		{"OAuth client credentials", issuer.flags(t), issuerClientID, issuer.secrets},
		{"client.properties", []string{"--client-config", properties}, rig.ScramUser, password},
		{"client.properties with keytool's stores", []string{"-l", "mtls", "--client-config", keytoolProperties(t, identity)},
			"CN=from-files", fixed(keytoolPassword, keyBody(identity.Key))},
	}
}

// The client has no security settings, and Kafka's authorizer leaves the topic to the expected user alone.
func TestEachLoginActsAsItsUserAndLogsNoSecret(t *testing.T) {
	t.Parallel()
	for _, c := range loginCases(t) {
		t.Run(c.name, func(t *testing.T) {
			topic, values := cluster.Topic(t, 3), numberedValues("private", 3)
			cluster.Restrict(t, topic, c.principal)
			exposed := cluster.Expose(t, append(c.flags, "-vv")...)
			client := cluster.Client(t, kgo.SeedBrokers(exposed.BootstrapServers), kgo.ConsumeTopics(topic),
				kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.FetchMaxWait(100*time.Millisecond))

			harness.NoError(t, client.ProduceSync(harness.Context(t), spreadRecords(values)...).FirstErr())
			sameValues(t, pollValues(t, client, len(values)), values)

			mustHaveLoggedNoSecret(t, exposed, c.secrets()...)
		})
	}
}

// Kafka closes a connection at its first request after the session's end, unless a new login came first.
func TestReauthenticationKeepsTheConnection(t *testing.T) {
	t.Parallel()
	const watched = 2*rig.SessionLifetime + time.Second
	issuer := startTokenIssuer(t, watched-time.Second) // so the first token does not last
	withPassword := cluster.Expose(t, "--kafka-user", rig.ScramUser, "-vv")
	withToken := cluster.Expose(t, append(issuer.flags(t), "-vv")...)
	var busy, idle []*rawkafka.Conn
	for _, exposed := range []*harness.Exposed{withPassword, withToken} {
		busy = append(busy, rawkafka.Open(t, exposed.Brokers[0].Address))
		idle = append(idle, rawkafka.Open(t, exposed.Brokers[1].Address))
	}
	ask := func(conns []*rawkafka.Conn) {
		for _, conn := range conns {
			rawkafka.Ask[*kmsg.MetadataResponse](t, conn, rawkafka.ListBrokers())
		}
	}

	ask(idle)
	for end := time.Now().Add(watched); time.Now().Before(end); time.Sleep(200 * time.Millisecond) {
		ask(busy)
	}
	ask(idle)

	mustHaveLoggedNoSecret(t, withPassword, rig.Password)
	mustHaveLoggedNoSecret(t, withToken, issuer.secrets()...)
}

func TestClientsOwnLoginPassesThroughUnlogged(t *testing.T) {
	t.Parallel()
	topic, values := seededTopic(t)
	token := rig.Token("own", time.Now().Add(time.Hour))

	for _, c := range []struct {
		listener  string
		mechanism sasl.Mechanism
	}{
		{"password", plain.Auth{User: rig.PlainUser, Pass: rig.Password}.AsMechanism()},
		{"scram", scram.Auth{User: rig.ScramUser, Pass: rig.Password}.AsSha512Mechanism()},
		{"oauth", oauth.Auth{Token: token}.AsMechanism()},
	} {
		t.Run(c.mechanism.Name(), func(t *testing.T) {
			exposed := cluster.Expose(t, "-l", c.listener, "-vv")
			client := cluster.Client(t, kgo.SeedBrokers(exposed.BootstrapServers), kgo.SASL(c.mechanism), kgo.ConsumeTopics(topic))

			sameValues(t, pollValues(t, client, len(values)), values)

			mustHaveLoggedNoSecret(t, exposed, rig.Password, token)
		})
	}
}

func TestRenewedPasswordIsTakenUp(t *testing.T) {
	t.Parallel()
	user := rig.Name(t)
	cluster.SetScramUser(t, user, "the-first-password")
	exposed := cluster.Expose(t, "--kafka-user", user, "-vv")

	cluster.SetScramUser(t, user, "the-second-password")
	time.Sleep(rig.SessionLifetime) // until no login with the first password is left

	mustReadThrough(t, exposed)
	mustHaveLoggedNoSecret(t, exposed, "the-first-password", "the-second-password")
}

func TestWrongCredentialsFailAtTheStart(t *testing.T) {
	t.Parallel()
	const password = "not-the-password"
	unrelated := rig.NewAuthority("unrelated")
	stranger, expired := unrelated.Issue(pkix.Name{CommonName: "stranger"}), rig.Token("late", time.Now().Add(-time.Hour))

	for _, c := range []struct {
		name  string
		flags []string
		cause string
	}{
		{"password", []string{"-l", "scram", "--kafka-username", rig.ScramUser, "--kafka-password-file", savedFile(t, "password", password)}, "refused"},
		{"expired token", []string{"-l", "oauth", "--kafka-token-file", savedFile(t, "token", expired)}, "token"},
		{"client certificate", []string{"-l", "mtls", "--kafka-cert", savedFile(t, "user.pem", stranger.Cert+stranger.Key)}, "certificate"},
		{"no client certificate", []string{"-l", "mtls"}, rig.TLSUser},
		{"unrelated CA", []string{"-l", "tls", "--kafka-ca", savedFile(t, "ca.crt", unrelated.Cert)}, "unknown authority"},
		{"another server name", []string{"-l", "tls", "--kafka-server-name", "other.example"}, "other.example"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := mustRefuse(t, cluster.Plugin(t, append([]string{"expose", "-p", "0", "-vv"}, c.flags...)...), c.cause)
			mustHoldNoSecret(t, result.Stdout+result.Stderr, password, expired, keyBody(stranger.Key))
		})
	}
}
