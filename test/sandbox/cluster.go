// Package sandbox is a Strimzi cluster inside one Go process: a stand-in API server, the container runtimes' real
// port-forward handler, and fake Kafka brokers that advertise names nobody can resolve.
//
//	cluster := sandbox.Start(t, sandbox.Options{Topics: map[string]int32{"orders": 3}})
//	cluster.Produce(t, &kgo.Record{Topic: "orders", Value: []byte("tea")})
//	result := harness.Run(t, cluster.Command("snoop", "orders"))
//
// A method that is given a node or user that does not exist panics.
package sandbox

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/kubelet"
	"kubectl-kafka/test/link"
	"kubectl-kafka/test/sandbox/kubeapi"
)

// Token is the bearer token in the cluster's kubeconfig.
const Token = "sandbox-bearer-token"

// Cluster is a running sandbox. All methods are safe for concurrent use.
type Cluster struct {
	Name      string
	Namespace string
	// Kubeconfig is the path of a kubeconfig whose context "sandbox" selects Namespace.
	Kubeconfig string
	// API sets rights, tokens and refused upgrades, and takes further objects.
	API *kubeapi.Server
	// Link lies between clients and the API server. It adds delay and silence.
	Link *link.Link
	// Kubelet counts tunnels.
	Kubelet *kubelet.Kubelet
	// Kafka creates topics, moves leaders and intercepts requests. To add or remove a node, use the Cluster.
	Kafka *kfake.Cluster

	options    Options
	dir        string
	apiServer  *httptest.Server
	sockets    *socketPairs
	newestNode atomic.Pointer[node] // the node for which kfake is about to listen
	logins     atomic.Int64
	serving    sync.WaitGroup

	mu          sync.Mutex
	nodes       map[int32]*node
	status      Status
	trust       trust
	users       map[string]*User
	servicePods map[string]string
	podsMade    int
}

// Start runs a cluster until the test ends.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	// A port that the system might hand out could be lost while the API server restarts.
	options.apiAddress = fmt.Sprintf("127.0.0.1:%d", harness.FreePorts(t))
	c, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// New runs a cluster until Close.
func New(options Options) (*Cluster, error) {
	options = options.withDefaults()
	c := &Cluster{
		Name: options.Name, Namespace: options.Namespace, Kubelet: &kubelet.Kubelet{}, options: options,
		nodes: map[int32]*node{}, trust: newTrust(), users: map[string]*User{}, servicePods: map[string]string{},
	}
	for _, start := range []func() error{c.startAPI, c.writeKubeconfig, c.startKafka} {
		if err := start(); err != nil {
			c.Close()
			return nil, fmt.Errorf("starting the sandbox: %w", err)
		}
	}
	c.publishBystanders()
	c.publishTrust()
	c.publishKafka()
	return c, nil
}

// Command is a command line of the plugin that uses this cluster.
func (c *Cluster) Command(args ...string) harness.Command {
	return harness.Command{Args: args, Env: []string{"KUBECONFIG=" + c.Kubeconfig}}
}

// StopAPIServer ends all watches and tunnels, and refuses connections until StartAPIServer.
func (c *Cluster) StopAPIServer() { c.Link.Down() }

// StartAPIServer brings the API server back, without the history of changes that watches resume from.
func (c *Cluster) StartAPIServer() {
	c.API.ForgetHistory()
	must(c.Link.Up())
}

// EditKubeconfig changes the kubeconfig file. Its cluster, user and context are all named "sandbox".
func (c *Cluster) EditKubeconfig(edit func(*clientcmdapi.Config)) {
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	must(err)
	edit(config)
	must(clientcmd.WriteToFile(*config, c.Kubeconfig))
}

// Close stops everything and removes the kubeconfig.
func (c *Cluster) Close() {
	if c.Link != nil {
		c.Link.Close()
	}
	c.apiServer.Close()
	c.mu.Lock()
	for _, n := range c.nodes {
		n.stopContainer()
	}
	c.mu.Unlock()
	if c.Kafka != nil {
		c.Kafka.Close()
	}
	if c.sockets != nil {
		c.sockets.close()
	}
	c.serving.Wait()
	os.RemoveAll(c.dir)
}

func (c *Cluster) startAPI() (err error) {
	c.API = kubeapi.New(kubeapi.Options{
		StrimziVersions: c.options.StrimziVersions, NoNodePools: c.options.Shape == ZooKeeper, Token: Token, Kubelet: c.Kubelet,
	})
	c.apiServer = httptest.NewUnstartedServer(c.API)
	c.apiServer.Config.ErrorLog = log.New(io.Discard, "", 0) // cut connections are routine here
	c.apiServer.TLS = &tls.Config{
		Certificates: []tls.Certificate{c.trust.kubernetes.issue("kube-apiserver", "127.0.0.1").pair()},
		NextProtos:   []string{"h2", "http/1.1"},
	}
	c.apiServer.EnableHTTP2 = true
	c.apiServer.StartTLS()
	c.Link, err = link.Listen(c.options.apiAddress, c.apiServer.Listener.Addr().String())
	return err
}

func (c *Cluster) writeKubeconfig() (err error) {
	if c.dir, err = os.MkdirTemp("", "kafka-sandbox-"); err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	const name = "sandbox"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: "https://" + c.Link.Address(), CertificateAuthorityData: c.trust.kubernetes.certificatePEM},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: Token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: c.Namespace}},
		CurrentContext: name,
	}, c.Kubeconfig)
}

// must stops at an error that only a mistake in a test, or a machine out of resources, can cause.
func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("sandbox: %v", err))
	}
}
