package security

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

func TestRenewedCredentialsAreTakenUpWithNoRestart(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		authentication sandbox.Authentication
		// The credentials are in a file whose name ends these flags, or else in the KafkaUser's secret.
		fileFlags []string
	}{
		"certificate in a secret": {sandbox.MutualTLS, nil},
		"password in a secret":    {sandbox.SCRAM, nil},
		"certificate in a file":   {sandbox.MutualTLS, []string{"--kafka-cert"}},
		"password in a file":      {sandbox.SCRAM, []string{"--kafka-username", "billing", "--kafka-password-file"}},
		"token in a file":         {sandbox.OAuthBearer, []string{"--kafka-token-file"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			content := func(user sandbox.User) string {
				return user.Password + string(user.CertificatePEM) + string(user.KeyPEM)
			}
			cluster := startCluster(t, securedListeners...)
			file := write(t, content(cluster.AddUser(sandbox.User{Name: "billing", Authentication: test.authentication})))
			flags := []string{"--kafka-user", "billing"}
			if test.fileFlags != nil {
				flags = slices.Concat(test.fileFlags, []string{file})
			}
			exposed := expose(t, cluster, flags...)

			replace(t, file, content(cluster.RenewUser("billing")))

			awaitNewConnections(t, exposed)
		})
	}
}

func TestLoginIsRenewedUnseenOnTheLiveConnection(t *testing.T) {
	t.Parallel()
	const lifetime = 2 * time.Second
	for _, name := range []string{"KafkaUser with a password", "client credentials"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sandbox.Start(t, sandbox.Options{Brokers: []int32{0}, Listeners: securedListeners, SessionLifetime: lifetime})
			user := cluster.AddUser(sandbox.User{Name: "billing", Authentication: logins[name].authentication})
			exposed := harness.AwaitExposed(harness.Start(t, loudly(cluster, logins[name].words(t, user)...)))
			busy, idle := rawkafka.Open(t, exposed.BootstrapServers), rawkafka.Open(t, exposed.BootstrapServers)
			listBrokers(t, idle)

			// Requests are pipelined, so that a login has pending responses to keep apart from its own.
			for end := time.Now().Add(2 * lifetime); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
				requests := []kmsg.Request{rawkafka.ListBrokers(), &kmsg.ListGroupsRequest{}, rawkafka.ListBrokers()}
				for _, request := range requests {
					harness.NoError(t, busy.Send(request))
				}
				for _, request := range requests {
					_, err := busy.Receive(request)
					harness.NoError(t, err)
				}
			}

			listBrokers(t, busy)
			listBrokers(t, idle)
			wantNoSecret(t, exposed.Stderr.String(), user)
		})
	}
}

// kafkajs gives a connection one second, and a tunnel with TLS and a login takes more round trips than fit in it on this
// link. A reply that overtakes the next login had none of them in its way.
func TestNewClientWaitsForNoLogin(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, sandbox.SCRAMListener)
	cluster.AddUser(sandbox.User{Name: "billing", Authentication: sandbox.SCRAM})
	exposed := expose(t, cluster, "--kafka-user", "billing")
	cluster.Link.SetRoundTrip(100 * time.Millisecond)

	for _, address := range []string{exposed.BootstrapServers, exposed.Broker(0).Address} {
		harness.Eventually(t, func() error {
			before := cluster.Logins()
			if before != cluster.Connections(0) {
				return errors.New("a connection has yet to log in")
			}
			rawkafka.Ask[*kmsg.ApiVersionsResponse](t, rawkafka.Open(t, address), &kmsg.ApiVersionsRequest{Version: 2})
			if logins := cluster.Logins() - before; logins > 0 {
				return fmt.Errorf("%d logins came before the first reply", logins)
			}
			return nil
		})
	}
}

func TestClientWithItsOwnSASLSettingsIsToldToDropThem(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, sandbox.SCRAMListener)
	cluster.AddUser(sandbox.User{Name: "billing", Authentication: sandbox.SCRAM})
	exposed := expose(t, cluster, "--kafka-user", "billing")

	answer := rawkafka.Ask[*kmsg.SASLHandshakeResponse](t, rawkafka.Open(t, exposed.BootstrapServers),
		&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: strings.ToUpper(string(sandbox.SCRAM))})

	if answer.ErrorCode != 34 {
		t.Errorf("the handshake was answered with %d", answer.ErrorCode)
	}
	exposed.Stderr.WaitFor("remove the client's SASL settings")
}
