package rig

import (
	"context"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"kubectl-kafka/test/harness"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The users that every rig has. TLSUser and ScramUser are KafkaUsers too.
const (
	TLSUser   = "tls-user"   // for the mtls listener
	ScramUser = "scram-user" // for SCRAM on the scram and password listeners, and on DirectSecure
	PlainUser = "plain-user" // for PLAIN on the password listener and on DirectSecure
	// Password is that of ScramUser and PlainUser.
	Password = "rig-password-7f3a9c"
)

func (r *Rig) publishUsers(ctx context.Context) error {
	err := r.applyTemplate(ctx, "user.yaml", r.tlsUser(TLSUser))
	if err != nil {
		return err
	}
	return r.applyTemplate(ctx, "user.yaml", scramUser(ScramUser, Password))
}

func (r *Rig) tlsUser(name string) map[string]any {
	identity := r.ClientsCA.Issue(pkix.Name{CommonName: name})
	return map[string]any{
		"Name": name, "Type": "tls", "Principal": "CN=" + name,
		"Secret": map[string]string{"ca.crt": r.ClientsCA.Cert, "user.crt": identity.Cert, "user.key": identity.Key},
	}
}

func scramUser(name, password string) map[string]any {
	jaas := fmt.Sprintf("org.apache.kafka.common.security.scram.ScramLoginModule required username=%q password=%q;", name, password)
	return map[string]any{
		"Name": name, "Type": "scram-sha-512", "Principal": name,
		"Secret": map[string]string{"password": password, "sasl.jaas.config": jaas},
	}
}

// SetScramUser makes a SCRAM KafkaUser, or changes its password: first in its secret, then in Kafka.
func (r *Rig) SetScramUser(t testing.TB, name, password string) {
	t.Helper()
	r.Apply(t, render("user.yaml", scramUser(name, password)))
	harness.NoError(t, r.setPassword(patiently(t), name, password))
	r.awaitMetadata(t)
}

func (r *Rig) setPassword(ctx context.Context, user, password string) error {
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(r.Direct()))
	if err != nil {
		return err
	}
	defer admin.Close()
	// Kafka refuses two changes to one user in a request.
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		change := kadm.UpsertSCRAM{User: user, Mechanism: mechanism, Iterations: 4096, Password: password}
		results, err := admin.AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{change})
		if err == nil {
			err = results.Error()
		}
		if err != nil {
			return fmt.Errorf("setting the password of %s: %w", user, err)
		}
	}
	return nil
}

// Token returns an unsigned JWT for the oauth listener, which checks its subject and its expiry.
func Token(subject string, expiry time.Time) string {
	claims := must(json.Marshal(map[string]any{"sub": subject, "exp": expiry.Unix()}))
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + "."
}
