//go:build bench

package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
)

func TestExposeFirstReply(t *testing.T) {
	flags := overSlowLink(t)
	roundTrips := func(r route) func() float64 {
		return func() float64 {
			settle()
			var conn *rawkafka.Conn
			elapsed := timed(func() {
				conn = rawkafka.Open(t, r.brokers[0])
				rawkafka.Ask[kmsg.Response](t, conn, &kmsg.ApiVersionsRequest{})
			})
			conn.Close()
			return float64(elapsed) / float64(slowRoundTrip)
		}
	}
	compare(t, comparison{name: "expose, first reply, 40 ms link", peer: portForward, unit: "round trips", goal: oursAtMost(1.3)},
		roundTrips(throughExpose(t, flags...)), roundTrips(throughPortForwards(t, flags...)))
}

// The plugin relays a Heartbeat's reply as it is, and has to rewrite that of Metadata.
func TestExposeSmallRequest(t *testing.T) {
	ours, peer := throughExpose(t), throughPortForwards(t)
	for _, request := range []kmsg.Request{
		&kmsg.HeartbeatRequest{Version: 4, Group: "absent", MemberID: "absent"},
		rawkafka.ListBrokers(),
	} {
		api := kmsg.NameForKey(request.Key())
		t.Run(api, func(t *testing.T) {
			ourRounds, peerRounds := inTurn(t, requestTimes(t, ours, request), requestTimes(t, peer, request))
			for _, percent := range []float64{50, 99} {
				name := fmt.Sprintf("expose, %s round trip, p%g", api, percent)
				report(t, comparison{name: name, peer: portForward, unit: "µs", goal: ratioAtMost(1)},
					percentileOfEach(ourRounds, percent), percentileOfEach(peerRounds, percent))
			}
		})
	}
}

// requestTimes returns a measurement of many requests, one after another on one connection, in microseconds each.
func requestTimes(t *testing.T, r route, request kmsg.Request) func() []float64 {
	return func() []float64 {
		conn := rawkafka.Open(t, r.brokers[0])
		rawkafka.Ask[kmsg.Response](t, conn, request) // the first reply has a row of its own
		times := make([]float64, 2000)
		for i := range times {
			times[i] = float64(timed(func() { rawkafka.Ask[kmsg.Response](t, conn, request) })) / float64(time.Microsecond)
		}
		return times
	}
}

func percentileOfEach(rounds [][]float64, percent float64) (figures []float64) {
	for _, round := range rounds {
		figures = append(figures, percentile(round, percent))
	}
	return figures
}

func TestExposeStart(t *testing.T) {
	flags := overSlowLink(t)
	milliseconds := func(start func() *harness.Process) func() float64 {
		return func() float64 {
			var process *harness.Process
			elapsed := timed(func() { process = start() })
			process.Interrupt()
			settle()
			return float64(elapsed) / float64(time.Millisecond)
		}
	}
	compare(t, comparison{name: "expose, start to ready, 40 ms link", peer: "one " + portForward, unit: "ms", goal: ratioAtMost(1.5)},
		milliseconds(func() *harness.Process { return cluster.Expose(t, flags...).Process }),
		milliseconds(func() *harness.Process { process, _ := startPortForward(t, 0, flags...); return process }))
}

func TestExposeIdleMemory(t *testing.T) {
	megabytes := func(start func(*testing.T, ...string) route) func() float64 {
		return func() (total float64) {
			processes := start(t).processes
			settle()
			for _, process := range processes {
				total += residentMegabytes(t, process.Pid())
				process.Interrupt()
			}
			return total
		}
	}
	compare(t, comparison{name: "expose, resident when idle", peer: "three " + portForward, unit: "MB", goal: oursAtMost(60)},
		megabytes(throughExpose), megabytes(throughPortForwards))
}

func residentMegabytes(t *testing.T, pid int) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	var kibibytes float64
	if _, err := fmt.Sscan(resident, &kibibytes); err != nil {
		t.Fatalf("reading VmRSS of process %d: %v", pid, err)
	}
	return kibibytes * 1024 / 1e6
}
