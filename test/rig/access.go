package rig

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubectl-kafka/test/link"
)

// KubeconfigFor returns the path of a kubeconfig for a user who has no rights until a test grants some.
func (k *Kubernetes) KubeconfigFor(t testing.TB, user string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	harness.NoError(t, k.writeKubeconfig(path, loopback(k.port), pkix.Name{CommonName: user}))
	return path
}

// Link puts a link in front of the API server, and returns it with the path of an administrator's kubeconfig that
// goes through it.
func (k *Kubernetes) Link(t testing.TB) (*link.Link, string) {
	t.Helper()
	network, err := link.Start(loopback(k.port))
	harness.NoError(t, err)
	t.Cleanup(network.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	harness.NoError(t, k.writeKubeconfig(path, network.Address(), administrator))
	return network, path
}

// Gateway puts a proxy in front of the API server that passes only one upgrade protocol, "websocket" or "SPDY/3.1",
// and returns the path of an administrator's kubeconfig that goes through it.
func (k *Kubernetes) Gateway(t testing.TB, protocol string) string {
	t.Helper()
	certificate := func(pair KeyPair) []tls.Certificate {
		return []tls.Certificate{must(tls.X509KeyPair([]byte(pair.Cert), []byte(pair.Key)))}
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(k.authority.Cert))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: loopback(k.port)})
	proxy.Transport = &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots, Certificates: certificate(k.authority.Issue(administrator))},
		DisableKeepAlives: true,
	}
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a client that exits cancels its watches

	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if upgrade := r.Header.Get("Upgrade"); upgrade != "" && !strings.EqualFold(upgrade, protocol) {
			http.Error(w, "the gateway passes only "+protocol, http.StatusBadRequest)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	gateway.Config.ErrorLog = proxy.ErrorLog
	gateway.TLS = &tls.Config{Certificates: certificate(k.authority.Issue(pkix.Name{CommonName: "gateway"}, "127.0.0.1"))}
	gateway.StartTLS()
	t.Cleanup(gateway.Close)

	path := filepath.Join(t.TempDir(), "kubeconfig")
	harness.NoError(t, k.writeKubeconfig(path, gateway.Listener.Addr().String(), administrator))
	return path
}

func (k *Kubernetes) writeKubeconfig(path, address string, user pkix.Name) error {
	const name = "rig"
	identity := k.authority.Issue(user)
	config := clientcmdapi.NewConfig()
	config.Clusters[name] = &clientcmdapi.Cluster{Server: "https://" + address, CertificateAuthorityData: []byte(k.authority.Cert)}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{ClientCertificateData: []byte(identity.Cert), ClientKeyData: []byte(identity.Key)}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: Namespace}
	config.CurrentContext = name
	return clientcmd.WriteToFile(*config, path)
}
