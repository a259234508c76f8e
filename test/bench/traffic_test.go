//go:build bench

package bench

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const unobserved = "expose without --traffic"

// keepsPace is the goal of staying within 15% of the speed without the observer.
var keepsPace = ratioAtLeast(0.85)

func TestTrafficProduce(t *testing.T) {
	topic := bulkTopic(t)
	compare(t, comparison{name: "expose --traffic, produce 1 KB records", peer: unobserved, unit: "MB/s", goal: keepsPace},
		produceRate(t, throughExpose(t, "--traffic"), topic), produceRate(t, throughExpose(t), topic))
}

func TestTrafficConsume(t *testing.T) {
	topic := filledBulkTopic(t)
	compare(t, comparison{name: "expose --traffic, consume 1 KB records", peer: unobserved, unit: "MB/s", goal: keepsPace},
		consumeRate(t, throughExpose(t, "--traffic"), topic), consumeRate(t, throughExpose(t), topic))
}

// The group is absent, so every request is an error: the costliest kind of event, with a line to print.
func TestTrafficSmallRequests(t *testing.T) {
	rate := func(r route) func() float64 {
		measure := requestTimes(t, r, &kmsg.HeartbeatRequest{Version: 4, Group: "absent", MemberID: "absent"})
		return func() float64 {
			var microseconds float64
			times := measure()
			for _, time := range times {
				microseconds += time
			}
			return float64(len(times)) / microseconds * 1e6
		}
	}
	compare(t, comparison{name: "expose --traffic, small requests in turn", peer: unobserved, unit: "requests/s", goal: keepsPace},
		rate(throughExpose(t, "--traffic")), rate(throughExpose(t)))
}
