package expose

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

func wantCleanStop(t *testing.T, process *harness.Process, signal os.Signal) {
	t.Helper()
	process.Signal(signal)
	if status := process.Wait(); status != 0 {
		t.Errorf("%v gave status %d, want 0", signal, status)
	}
	wantNoText(t, process.Stderr.String(), "error:", "ERROR")
}

func TestSignalEndsARunWithBusyClients(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t)
			fillPartition(t, cluster, 6)
			exposed := expose(t, cluster)
			stalled, idle := connect(t, exposed.Broker(0).Address), connect(t, exposed.Broker(1).Address)
			for range 4 {
				harness.NoError(t, stalled.Send(rawkafka.FetchAll(topic, 0)))
			}
			_, err := stalled.Read(make([]byte, 1))
			harness.NoError(t, err)

			wantCleanStop(t, exposed.Process, signal)

			awaitClose(t, idle)
			awaitTunnels(t, cluster, 0)
		})
	}
}

func TestCtrlCWhileTheAPIServerIsSilent(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	cluster.Link.Silence()
	process := harness.Start(t, exposeCommand(cluster))
	harness.Eventually(t, func() error {
		if cluster.Link.Accepted() == 0 {
			return errors.New("expose has not dialled")
		}
		return nil
	})
	wantCleanStop(t, process, os.Interrupt)
}

func TestCtrlCWhileNoBrokerAnswers(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Brokers: []int32{0}})
	asked := make(chan struct{})
	cluster.Kafka.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		close(asked)
		return nil, nil, true
	})
	process := harness.Start(t, exposeCommand(cluster, "-o", "json"))
	select {
	case <-asked:
	case <-harness.Context(t).Done():
		t.Fatal("expose asked no broker")
	}

	wantCleanStop(t, process, os.Interrupt)

	if out := process.Stdout.String(); out != "" {
		t.Errorf("expose was ready before a broker answered: %s", out)
	}
}

func TestCtrlCDuringAnOutage(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]func(*sandbox.Cluster){
		"silence":       func(c *sandbox.Cluster) { c.Link.Silence() },
		"no API server": (*sandbox.Cluster).StopAPIServer,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startCluster(t)
			exposed := expose(t, cluster)
			outage(cluster)
			for range maxSpares {
				harness.NoError(t, rawkafka.Open(t, exposed.BootstrapServers).Send(rawkafka.ListBrokers()))
			}
			wantCleanStop(t, exposed.Process, os.Interrupt)
		})
	}
}
