package sandbox_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
	"kubectl-kafka/test/sandbox/kubeapi"
)

// These tests hold the sandbox against client-go and franz-go, so that a mistake shared with the product would show.

func TestInformerFollowsAReplacedPod(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{})
	pods := kubernetes.NewForConfigOrDie(configOf(t, cluster)).CoreV1().RESTClient()
	name := cluster.PodName(1)
	source := cache.NewListWatchFromClient(pods, "pods", cluster.Namespace, fields.OneTermEqualSelector("metadata.name", name))
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	go informer.RunWithContext(t.Context())
	if !cache.WaitForCacheSync(harness.Context(t).Done(), informer.HasSynced) || len(informer.GetStore().List()) != 1 {
		t.Fatalf("the informer holds %v, want only %s", informer.GetStore().ListKeys(), name)
	}
	before := informer.GetStore().List()[0].(*corev1.Pod)

	cluster.RestartPod(1)

	harness.Eventually(t, func() error {
		if now := informer.GetStore().List(); len(now) != 1 || now[0].(*corev1.Pod).UID == before.UID {
			return errors.New("the informer has not seen the new pod")
		}
		return nil
	})
}

func TestBrokersAdvertiseClusterNamesOverBothUpgrades(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Brokers: []int32{7, 10, 2000}})
	for _, upgrade := range []kubeapi.Upgrade{kubeapi.SPDY, kubeapi.WebSocket} {
		admin := adminAt(t, forward(t, cluster, upgrade, 10, 9092))
		brokers, err := admin.ListBrokers(harness.Context(t))
		if err != nil {
			t.Fatal(err)
		}
		if len(brokers) != 3 || brokers[2].NodeID != 2000 || brokers[2].Host != "my-cluster-broker-2000.my-cluster-kafka-brokers.kafka.svc" {
			t.Errorf("over %s the brokers are %+v", upgrade, brokers)
		}
	}
}

func TestSecuredListenerChecksThePassword(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Listeners: []sandbox.Listener{sandbox.SCRAMListener}})
	user := cluster.AddUser(sandbox.User{Name: "alice", Authentication: sandbox.SCRAM})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cluster.ClusterCA())
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: "my-cluster-broker-0.my-cluster-kafka-brokers.kafka.svc"}}
	address := forward(t, cluster, kubeapi.SPDY, 0, sandbox.SCRAMListener.Port)

	for password, want := range map[string]error{user.Password: nil, "wrong": kerr.SaslAuthenticationFailed} {
		admin := adminAt(t, address, kgo.SASL(scram.Auth{User: user.Name, Pass: password}.AsSha512Mechanism()),
			kgo.Dialer(func(ctx context.Context, _, _ string) (net.Conn, error) {
				return dialer.DialContext(ctx, "tcp", address)
			}))
		if _, err := admin.ListBrokers(harness.Context(t)); !errors.Is(err, want) {
			t.Errorf("logging in gave %v, want %v", err, want)
		}
	}
}

func TestDirectClientsReachEveryLeader(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Brokers: []int32{3, 5}, Topics: map[string]int32{"orders": 2}, AdvertiseLoopback: true})
	cluster.Produce(t, &kgo.Record{Topic: "orders", Partition: 0}, &kgo.Record{Topic: "orders", Partition: 1})

	ends, err := adminAt(t, cluster.DirectAddress(), kgo.Dialer(new(net.Dialer).DialContext)).ListEndOffsets(harness.Context(t), "orders")
	if err != nil || ends["orders"][0].Offset != 1 || ends["orders"][1].Offset != 1 {
		t.Errorf("the end offsets are %v, %v", ends, err)
	}
}

func configOf(t *testing.T, cluster *sandbox.Cluster) *rest.Config {
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// adminAt returns a client that sends everything to address, unless options say otherwise.
func adminAt(t *testing.T, address string, options ...kgo.Opt) *kadm.Client {
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", address) }
	client, err := kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(address), kgo.Dialer(dial)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return kadm.NewClient(client)
}

// forward does what kubectl port-forward does, and returns the local address.
func forward(t *testing.T, cluster *sandbox.Cluster, upgrade kubeapi.Upgrade, broker, port int32) string {
	config := configOf(t, cluster)
	target := &url.URL{
		Scheme: "https", Host: strings.TrimPrefix(config.Host, "https://"),
		Path: fmt.Sprintf("/api/v1/namespaces/%s/pods/%s/portforward", cluster.Namespace, cluster.PodName(broker)),
	}
	var dialer httpstream.Dialer
	transport, upgrader, err := spdy.RoundTripperFor(config)
	if upgrade == kubeapi.SPDY {
		dialer = spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, target)
	} else {
		dialer, err = portforward.NewSPDYOverWebsocketDialerForStreaming(target, config)
	}
	if err != nil {
		t.Fatal(err)
	}
	ready, failed := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreaming(dialer, []string{"127.0.0.1"}, []string{fmt.Sprintf(":%d", port)}, t.Context().Done(), ready, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	go func() { failed <- forwarder.ForwardPorts() }()
	select {
	case <-ready:
	case err := <-failed:
		t.Fatal(err)
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("127.0.0.1:%d", ports[0].Local)
}
