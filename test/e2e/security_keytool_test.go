//go:build e2e

package e2e

import (
	"crypto/tls"
	"fmt"
	"path/filepath"
	"testing"

	"kubectl-kafka/test/harness"

	"software.sslmate.com/src/go-pkcs12"

	"kubectl-kafka/test/rig"
)

const keytoolPassword = "store-password-5be2"

// keytoolProperties returns a client.properties for mutual TLS, whose stores Java's own keytool has written: the key
// in JKS, and the trusted CA in PKCS #12.
func keytoolProperties(t *testing.T, identity rig.KeyPair) string {
	t.Helper()
	pair, err := tls.X509KeyPair([]byte(identity.Cert), []byte(identity.Key))
	harness.NoError(t, err)
	bundle, err := pkcs12.Modern.Encode(pair.PrivateKey, pair.Leaf, nil, keytoolPassword)
	harness.NoError(t, err)
	keyStore, trustStore := filepath.Join(t.TempDir(), "user.jks"), filepath.Join(t.TempDir(), "trust.p12")

	cluster.Output(t, cluster.Command("keytool", "-importkeystore", "-noprompt",
		"-srckeystore", savedFile(t, "user.p12", string(bundle)), "-srcstorepass", keytoolPassword,
		"-destkeystore", keyStore, "-deststoretype", "JKS", "-deststorepass", keytoolPassword))
	cluster.Output(t, cluster.Command("keytool", "-importcert", "-noprompt", "-alias", "ca",
		"-file", savedFile(t, "ca.crt", cluster.ClusterCA.Cert), "-keystore", trustStore, "-storetype", "PKCS12", "-storepass", keytoolPassword))

	return savedFile(t, "client.properties", fmt.Sprintf(`security.protocol=SSL
ssl.keystore.location=%[1]s
ssl.keystore.password=%[3]s
ssl.truststore.type=PKCS12
ssl.truststore.location=%[2]s
ssl.truststore.password=%[3]s
`, keyStore, trustStore, keytoolPassword))
}
