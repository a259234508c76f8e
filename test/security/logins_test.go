package security

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
)

const (
	clientSecret  = "s3cret-of-the-client"
	storePassword = "s3cret-of-the-store"
)

// login is one way to hand over a user's credentials. Its first words may set the environment, as in a shell.
type login struct {
	authentication sandbox.Authentication
	words          func(*testing.T, sandbox.User) []string
}

var logins = map[string]login{
	"KafkaUser with a certificate": {sandbox.MutualTLS, asKafkaUser},
	"KafkaUser with a password":    {sandbox.SCRAM, asKafkaUser},
	"certificate files": {sandbox.MutualTLS, func(t *testing.T, user sandbox.User) []string {
		return []string{"--kafka-cert", write(t, user.CertificatePEM), "--kafka-key", write(t, user.KeyPEM)}
	}},
	"key store": {sandbox.MutualTLS, func(t *testing.T, user sandbox.User) []string {
		pair, err := tls.X509KeyPair(user.CertificatePEM, user.KeyPEM)
		harness.NoError(t, err)
		store, err := pkcs12.Modern.Encode(pair.PrivateKey, pair.Leaf, nil, storePassword)
		harness.NoError(t, err)
		return []string{"KUBECTL_KAFKA_STORE_PASSWORD=" + storePassword, "--kafka-cert", write(t, store)}
	}},
	"inline PEM saved on Windows": {sandbox.MutualTLS, func(t *testing.T, user sandbox.User) []string {
		continued := strings.NewReplacer("\n", " \\\r\n  ").Replace
		return []string{"--client-config", write(t, "\ufeffsecurity.protocol=SSL\r\nssl.keystore.type=PEM\r\nssl.keystore.certificate.chain="+
			continued(string(user.CertificatePEM))+"\r\nssl.keystore.key="+continued(string(user.KeyPEM))+"\r\n")}
	}},
	"SCRAM from a file": {sandbox.SCRAM, func(t *testing.T, user sandbox.User) []string {
		return []string{"--kafka-username", user.Name, "--kafka-password-file", write(t, user.Password+"\n")}
	}},
	"PLAIN from the environment": {sandbox.SASLPlain, func(_ *testing.T, user sandbox.User) []string {
		return []string{"KUBECTL_KAFKA_PASSWORD=" + user.Password, "--kafka-username", user.Name, "--kafka-sasl-mechanism", "plain"}
	}},
	"JAAS line": {sandbox.SCRAM, func(t *testing.T, user sandbox.User) []string {
		return []string{"KUBECTL_KAFKA_PASSWORD=left-over", "--client-config", write(t, scramProperties(user.Name, user.Password))}
	}},
	"flags over a JAAS line": {sandbox.SCRAM, func(t *testing.T, user sandbox.User) []string {
		return []string{"KUBECTL_KAFKA_PASSWORD=" + user.Password, "--kafka-username", user.Name, "--client-config", write(t, scramProperties("other", "other"))}
	}},
	"token file": {sandbox.OAuthBearer, func(t *testing.T, user sandbox.User) []string {
		return []string{"--kafka-token-file", write(t, user.Password)}
	}},
	"client credentials": {sandbox.OAuthBearer, func(t *testing.T, user sandbox.User) []string {
		endpoint, ca := startTokenEndpoint(t, user)
		return []string{"KUBECTL_KAFKA_OAUTH_SECRET=" + clientSecret, "--kafka-oauth-endpoint", endpoint, "--kafka-oauth-ca", ca, "--kafka-oauth-client-id", user.Name}
	}},
	"Strimzi's OAuth options": {sandbox.OAuthBearer, func(t *testing.T, user sandbox.User) []string {
		endpoint, ca := startTokenEndpoint(t, user)
		return []string{"--client-config", write(t, fmt.Sprintf(`security.protocol=SASL_SSL
sasl.mechanism=OAUTHBEARER
sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
  oauth.client.id=%q oauth.client.secret=%q \
  oauth.token.endpoint.uri=%q oauth.ssl.truststore.location=%q ;`, user.Name, clientSecret, endpoint, ca))}
	}},
}

func asKafkaUser(_ *testing.T, user sandbox.User) []string {
	return []string{"--kafka-user", user.Name}
}

func scramProperties(name, password string) string {
	return fmt.Sprintf("security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n"+
		"sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username=%q password=%q;\n", name, password)
}

func startTokenEndpoint(t *testing.T, user sandbox.User) (url, caFile string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, secret, _ := r.BasicAuth(); id != user.Name || secret != clientSecret {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, secret+r.FormValue("client_secret"))
			return
		}
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":300}`, user.Password)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

// loudly is expose at its most talkative.
func loudly(cluster *sandbox.Cluster, words ...string) harness.Command {
	command := exposeCommand(cluster, "-vv", "--traffic")
	for ; len(words) > 0 && strings.HasPrefix(words[0], "KUBECTL_KAFKA_"); words = words[1:] {
		command.Env = append(command.Env, words[0])
	}
	command.Args = append(command.Args, words...)
	return command
}

// wantNoSecret looks for each secret as text, and as the bytes that a careless log would print.
func wantNoSecret(t *testing.T, text string, user sandbox.User) {
	t.Helper()
	secrets := []string{clientSecret, storePassword, user.Password}
	if user.KeyPEM != nil {
		secrets[2] = strings.Split(string(user.KeyPEM), "\n")[2]
	}
	for _, secret := range secrets {
		data := []byte(secret)
		for _, form := range []string{secret, hex.EncodeToString(data), base64.RawStdEncoding.EncodeToString(data), strings.Trim(fmt.Sprintf("%d", data), "[]")} {
			if strings.Contains(text, form) {
				t.Errorf("the secret %q is in:\n%s", form, text)
			}
		}
	}
}

func TestEachLoginPicksItsListenerAndLeavesNoSecretBehind(t *testing.T) {
	t.Parallel()
	for name, login := range logins {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t, securedListeners...)
			user := cluster.AddUser(sandbox.User{Name: "billing", Authentication: login.authentication})
			command, home := loudly(cluster, login.words(t, user)...), t.TempDir()
			command.Dir, command.Env = home, append(command.Env, "HOME="+home, "TMPDIR="+home)

			exposed := harness.AwaitExposed(harness.Start(t, command))
			wantRecordsToFlow(t, exposed)

			harness.NoError(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, err := os.ReadFile(path)
				wantNoSecret(t, string(content), user)
				return err
			}))
			if code := exposed.Interrupt(); code != 0 {
				t.Errorf("the status is %d", code)
			}
			harness.WantText(t, exposed.Stderr.String(), "body node=0 api=Produce")
			wantNoSecret(t, exposed.Stdout.String()+exposed.Stderr.String(), user)
		})
	}
}

func TestWrongCredentialsFailAtTheStart(t *testing.T) {
	t.Parallel()
	for name, reason := range map[string]string{
		"certificate files":          "check the client certificate",
		"SCRAM from a file":          `SCRAM-SHA-512 as "billing": the login was refused`,
		"PLAIN from the environment": `PLAIN as "billing": the login was refused`,
		"token file":                 "OAUTHBEARER: the login was refused",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t, securedListeners...)
			outdated := cluster.AddUser(sandbox.User{Name: "billing", Authentication: logins[name].authentication})
			cluster.RenewUser(outdated.Name)

			wantNoSecret(t, wantFailure(t, loudly(cluster, logins[name].words(t, outdated)...), reason), outdated)
		})
	}
}

func TestMistakesNameTheirFix(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, securedListeners...)
	user := cluster.AddUser(sandbox.User{Name: "billing", Authentication: sandbox.SCRAM})
	cluster.RevokeUser(user.Name)
	endpoint, ca := startTokenEndpoint(t, user)
	oauth := []string{"KUBECTL_KAFKA_OAUTH_SECRET=" + clientSecret, "--kafka-oauth-endpoint", endpoint, "--kafka-oauth-client-id", "stranger"}

	for want, words := range map[string][]string{
		"the login was refused":          {"--kafka-user", "billing"},
		"KafkaUsers that fit: billing":   {"--kafka-user", "biling"},
		"does not offer SCRAM-SHA-512":   {"--kafka-user", "billing", "-l", "oauth"},
		"or set KUBECTL_KAFKA_PASSWORD":  {"--kafka-username", "billing"},
		"--kafka-key needs --kafka-cert": {"--kafka-key", ca},
		"no private key found":           {"--kafka-cert", ca},
		"holds no properties":            {"--client-config", write(t, "")},
		"--kafka-oauth-ca":               oauth,
		`status 401, "invalid_client"`:   append(oauth, "--kafka-oauth-ca", ca),
		"--kafka-user brings its own":    {"--kafka-user", "billing", "--kafka-token-file", write(t, "token")},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wantNoSecret(t, wantFailure(t, loudly(cluster, words...), want), user)
		})
	}
}

func TestClusterThatNeedsACertificateListsTheUsersThatFit(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, sandbox.MutualTLSListener)
	for name, authentication := range map[string]sandbox.Authentication{"billing": sandbox.MutualTLS, "reports": sandbox.SCRAM, "shop": sandbox.MutualTLS} {
		cluster.AddUser(sandbox.User{Name: name, Authentication: authentication})
	}

	wantFailure(t, exposeCommand(cluster), "--kafka-user", "KafkaUsers that fit: billing, shop")
}

func TestKafkaUserInAnotherNamespaceServesEveryCommand(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, sandbox.PlainListener, sandbox.SCRAMListener)
	cluster.AddUser(sandbox.User{Name: "billing", Namespace: "apps", Authentication: sandbox.SCRAM})

	result := harness.Run(t, cluster.Command("topics", "--kafka-user", "apps/billing"))

	if !strings.Contains(result.Stdout, topic) || cluster.Logins() == 0 {
		t.Errorf("after %d logins, topics gave %+v", cluster.Logins(), result)
	}
}
