package serve

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

const storePassword = "changeit"

// pki is an authority, with its server's identity in each format.
type pki struct {
	t         *testing.T
	authority *rig.Authority
	dir       string
}

func newPKI(t *testing.T) pki {
	t.Helper()
	p := pki{t, rig.NewAuthority("test"), filepath.Join(t.TempDir(), "conf")}
	harness.NoError(t, os.Mkdir(p.dir, 0o700))
	pair := p.authority.Issue(pkix.Name{CommonName: "server"}, "localhost")
	writeFile(t, p.dir, "ca.crt", p.authority.Cert)
	writeFile(t, p.dir, "tls.crt", pair.Cert)
	writeFile(t, p.dir, "tls.key", pair.Key)

	identity, root := p.load(pair), p.load(p.authority.KeyPair).Leaf
	bundle, err := pkcs12.Modern.Encode(identity.PrivateKey, identity.Leaf, []*x509.Certificate{root}, storePassword)
	harness.NoError(t, err)
	writeFile(t, p.dir, "server.p12", string(bundle))

	key, err := x509.MarshalPKCS8PrivateKey(identity.PrivateKey)
	harness.NoError(t, err)
	store, chain := keystore.New(), []keystore.Certificate{{Type: "X.509", Content: identity.Leaf.Raw}, {Type: "X.509", Content: root.Raw}}
	harness.NoError(t, store.SetPrivateKeyEntry("server", keystore.PrivateKeyEntry{PrivateKey: key, CertificateChain: chain}, []byte(storePassword)))
	var jks bytes.Buffer
	harness.NoError(t, store.Store(&jks, []byte(storePassword)))
	writeFile(t, p.dir, "keystore", jks.String())
	return p
}

func (p pki) load(pair rig.KeyPair) *tls.Certificate {
	identity, err := tls.X509KeyPair([]byte(pair.Cert), []byte(pair.Key))
	harness.NoError(p.t, err)
	return &identity
}

// client trusts the server. It presents a certificate from issuer, even unasked for, or none if that is nil.
func (p pki) client(issuer *rig.Authority) *http.Client {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM([]byte(p.authority.Cert))
	if issuer != nil {
		identity := p.load(issuer.Issue(pkix.Name{CommonName: "ann"}))
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return identity, nil }
	}
	return &http.Client{Transport: &http.Transport{TLSClientConfig: config}}
}

func admits(client *http.Client, url string) bool {
	response, err := client.Get(url + "/api/schemas")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func TestEachStoreFormatAndClientAuthenticationMode(t *testing.T) {
	t.Parallel()
	p := newPKI(t)
	for flags, want := range map[string][]bool{
		"--tls-cert tls.crt --tls-key tls.key":                                                    {true, true, true},
		"--tls-cert server.p12 --tls-client-auth optional --tls-client-ca ca.crt":                 {true, true, false},
		"--tls-cert keystore --tls-client-auth Required --tls-client-ca server.p12":               {false, true, false},
		"--tls-cert keystore --tls-client-auth required --tls-client-ca ca.crt --address 0.0.0.0": {false, true, false},
	} {
		command := withoutKafka(strings.Fields("-p 0 " + flags)...)
		command.Dir, command.Env = p.dir, []string{"KUBECTL_KAFKA_TLS_PASSWORD=" + storePassword}
		url := start(t, command).url
		t.Log(flags)
		equal(t, []bool{admits(p.client(nil), url), admits(p.client(p.authority), url), admits(p.client(rig.NewAuthority("other")), url)}, want)
	}
	for flags, want := range map[string]string{
		"--tls-cert keystore":        "--tls-password-file",
		"--tls-cert tls.crt":         "no private key",
		"--tls-client-auth required": "--tls-cert",
		"--tls-cert tls.crt --tls-key tls.key --tls-client-auth require":                                           "none, optional or required",
		"--tls-cert tls.crt --tls-key tls.key --tls-client-auth required":                                          "--tls-client-ca",
		"--tls-cert tls.crt --tls-key tls.key --tls-client-auth optional --tls-client-ca ca.crt --address 0.0.0.0": "--serve-token-file",
	} {
		command := withoutKafka(strings.Fields("-p 0 " + flags)...)
		command.Dir = p.dir
		failsToStart(t, command, want)
	}
}

func TestKafkaWebsocketsOwnFilesConfigureTheServer(t *testing.T) {
	cluster, p, port := newCluster(t), newPKI(t), harness.FreePorts(t)
	cluster.Produce(t, at(0, "refunds", 0, "", "earlier"))
	writeFile(t, p.dir, "consumer.properties", "group.id=kafka-websocket\nzookeeper.connect=localhost:2181\nauto.offset.reset=smallest\n")
	writeFile(t, p.dir, "producer.properties", "metadata.broker.list="+cluster.DirectAddress()+"\r\nrequest.required.acks=1\r\n")
	configure := func(clientAuth string) harness.Command {
		writeFile(t, p.dir, "server.properties", fmt.Sprintf(`ws.port=%d
			ws.inputTransformClass=us.b3k.kafka.ws.transforms.Transform
			ws.outputTransformClass=.key = .connection.user
			ws.ssl=TRUE
			ws.ssl.port=%d
			ws.ssl.keyStorePath=conf/keystore
			ws.ssl.keyStorePassword=%s
			ws.ssl.ciphers=TLS_ECDHE_RSA_WITH_RC4_128_SHA
			ws.ssl.clientAuth=%s`, port, port+1, storePassword, clientAuth))
		return harness.Command{Args: []string{"serve", "--config-dir", p.dir}}
	}

	both := start(t, configure("none"))
	both.Stderr.WaitFor("zookeeper.connect is ignored")
	both.Stderr.WaitFor("RC4", "skipped")
	equal(t, both.url, fmt.Sprint("http://localhost:", port))
	both.dial("/v2/broker/?topics=refunds").receives(refund("earlier"))
	equal(t, admits(p.client(nil), fmt.Sprint("https://localhost:", port+1)), true)
	both.Signal(os.Kill)
	both.Wait()

	required := start(t, configure("required"))
	required.client = p.client(p.authority)
	required.dial("/v2/broker/?topics=refunds").receives(`{"topic":"refunds","key":"CN=ann","message":"earlier"}`)
	if conn, err := net.Dial("tcp", fmt.Sprint("localhost:", port)); err == nil {
		conn.Close()
		t.Error("the plain port is open beside required client certificates")
	}
	failsToStart(t, configure("require"), "server.properties", "ws.ssl.clientAuth")
}

func TestTheSamplePropertiesStartWithoutAWarning(t *testing.T) {
	s := serve(t, newCluster(t), "--config-dir", "../../docs/examples/conf")
	s.get("/api/topics").has(200, "orders")
	if log := s.Stderr.String(); strings.Contains(log, "WARN") {
		t.Error(log)
	}
}
