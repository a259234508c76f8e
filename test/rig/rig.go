// Package rig runs a Strimzi cluster out of real parts: kube-apiserver and etcd with Strimzi's CRDs, and three Apache
// Kafka nodes in KRaft mode. A stand-in kubelet forwards to them, and the rig writes the resources that the operator
// would. hack/install.sh installs the programs.
//
// All tests of a package share one rig. A test that restarts or scales a part of it must not call t.Parallel.
package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/klog/v2"
)

// The cluster's name, and the namespace that the rig's kubeconfig selects.
const (
	ClusterName = "my-cluster"
	Namespace   = "kafka"
)

// startPatience bounds the start of a server, which takes seconds on a quiet machine.
const startPatience = 3 * time.Minute

// Rig is the running cluster.
type Rig struct {
	*Kubernetes

	// ClusterCA signs the brokers' certificates, and ClientsCA those that the mtls listener accepts.
	ClusterCA, ClientsCA *Authority

	host       *host
	nodes      []*node
	linkPlugin sync.Once
}

// Main is the body of a TestMain: it starts a rig, stores it in shared, and runs the tests.
func Main(m *testing.M, shared **Rig) {
	started := time.Now()
	r, err := Start()
	if err != nil {
		fmt.Fprintln(os.Stderr, "starting the rig:", err)
		os.Exit(1)
	}
	defer r.Close()
	fmt.Fprintf(os.Stderr, "the rig started in %v; its logs are in %s\n", time.Since(started).Round(time.Second), r.host.dir)
	*shared = r
	m.Run()
}

// Start starts a rig, and puts the installed programs first on this process's PATH.
func Start() (*Rig, error) {
	if os.Getenv("STRIMZI_CRDS") == "" {
		return nil, errors.New("set STRIMZI_CRDS to the install/cluster-operator folder of Strimzi 0.51, which has both API versions")
	}
	klog.SetSlogLogger(slog.New(slog.DiscardHandler)) // the kubelet's handler reports every connection that a test cuts
	h, err := newHost()
	if err != nil {
		return nil, err
	}
	r := &Rig{host: h, ClusterCA: NewAuthority("cluster-ca"), ClientsCA: NewAuthority("clients-ca")}
	if err := r.start(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Rig) start() error {
	if err := r.findPrograms(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startPatience)
	defer cancel()

	starting, startingCtx := errgroup.WithContext(ctx)
	starting.Go(func() error { return r.startKafka(startingCtx) })
	starting.Go(func() (err error) {
		r.Kubernetes, err = startKubernetes(startingCtx, r.host, "v1")
		return err
	})
	if err := starting.Wait(); err != nil {
		return err
	}
	return r.publishCluster(ctx)
}

func (r *Rig) findPrograms() error {
	path := []string{r.host.dir, filepath.Join(toolsDir(), "bin"), os.Getenv("PATH")}
	if err := os.Setenv("PATH", strings.Join(path, string(os.PathListSeparator))); err != nil {
		return err
	}
	for _, program := range []string{"etcd", "kube-apiserver", "kubectl", "java", "kafka-server-start"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not installed: run make tools", program)
		}
	}
	return nil
}

// Close stops every process of the rig and removes its files.
func (r *Rig) Close() {
	if r.Kubernetes != nil {
		r.close()
	}
	r.host.close()
}

// toolsDir is where hack/install.sh installs.
func toolsDir() string {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return cmp.Or(os.Getenv("KUBECTL_KAFKA_TOOLS"), filepath.Join(cache, "kubectl-kafka-tools"))
}
