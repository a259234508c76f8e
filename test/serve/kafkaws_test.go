package serve

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"kubectl-kafka/test/harness"
)

const offers = "Sec-WebSocket-Protocol"

func refund(message string) string { return fmt.Sprintf(`{"topic":"refunds","message":%q}`, message) }

func TestOneConnectionProducesAndConsumesInBothFormats(t *testing.T) {
	cluster := newCluster(t)
	cluster.Produce(t, at(0, "refunds", 0, "", "before the handshake"))
	s := serve(t, cluster)
	binary := s.dial("/v2/broker?topics=refunds", offers, "other", offers, "kafka-binary", offers, "kafka-text")
	text := s.dial("/v2/broker/?topics=orders,refunds,&group.id=&x")
	equal(t, []string{binary.Subprotocol(), text.Subprotocol()}, []string{"kafka-binary", ""})

	text.send(`{"topic":"refunds","key":"k1","message":"<hello>"}`)
	text.receives(`{"topic":"refunds","key":"k1","message":"<hello>"}`)
	binary.receives("\x07refunds<hello>")
	harness.NoError(t, text.Write(t.Context(), websocket.MessageBinary, []byte("\x07refunds\x00\xff")))
	text.receives("{\"topic\":\"refunds\",\"message\":\"\\u0000\ufffd\"}")
	binary.receives("\x07refunds\x00\xff")
	s.post(orders, `{"value":null}`).has(200)
	text.receives(`{"topic":"orders","message":""}`)
	s.get("/api/v1/groups").is(`{"groups":[]}`)
}

func TestMessagesSentJustBeforeClosingAreProducedInOrder(t *testing.T) {
	s := serve(t, newCluster(t))
	reader, writer := s.dial("/v2/broker/?topics=refunds"), s.dial("/v2/broker/")
	var sent []string
	for n := range 500 {
		sent = append(sent, refund(fmt.Sprint(n)))
		writer.send(sent[n])
	}
	harness.NoError(t, writer.Close(websocket.StatusNormalClosure, ""))
	reader.receives(sent...)
}

func TestFaultsCloseTheConnectionWithACodeAndAReason(t *testing.T) {
	s := serve(t, newCluster(t))
	for _, c := range []struct {
		frame  string
		code   websocket.StatusCode
		reason string
	}{
		{`{"topic":"refunds"}`, websocket.StatusInvalidFramePayloadData, "message"},
		{refund(strings.Repeat("x", 1<<20)), websocket.StatusMessageTooBig, ""},
		{`{"topic":"ordres","message":"hello"}`, websocket.StatusInternalError, "ordres"},
	} {
		socket := s.dial("/v2/broker/")
		socket.send(c.frame)
		socket.closesWith(c.code, c.reason)
	}
	s.get("/api/v1/topics/refunds").has(200, `"records":0`)
	for _, query := range []string{"topics=ordres", "topics=ordres&group.id=audit", "topics=a/b"} {
		s.refusesSocket(400, "/v2/broker/?"+query)
	}
}

func TestANamedGroupResumesAfterAGracefulStop(t *testing.T) {
	const path = "/v2/broker/?topics=refunds&group.id=audit=1"
	cluster := newCluster(t)
	first := serve(t, cluster)
	socket, stream := first.dial(path), first.dial(ordersStream)
	socket.send(refund("one"))
	socket.receives(refund("one"))
	stream.until("progress")

	first.Signal(syscall.SIGTERM)
	socket.closesWith(websocket.StatusGoingAway, "stopping")
	stream.closesWith(websocket.StatusGoingAway, "stopping")
	equal(t, first.Wait(), 0)

	cluster.Produce(t, at(0, "refunds", 0, "", "two"))
	second := serve(t, cluster)
	second.get("/api/v1/groups/audit=1").has(200, `"committed":1,"endOffset":2,"lag":1`)
	second.dial(path).receives(refund("two"))
}

func TestANamedGroupCommitsOnlyWhatWasWritten(t *testing.T) {
	const count = 60
	cluster := newCluster(t)
	for range count {
		cluster.Produce(t, at(0, "refunds", 0, "", strings.Repeat("x", 500_000)))
	}
	s := serve(t, cluster, "-k", "auto.offset.reset=earliest")
	socket := s.dial("/v2/broker/?topics=refunds&group.id=audit")
	socket.next()
	harness.NoError(t, socket.CloseNow())
	s.awaitMetric(`kubectl_kafka_sockets`, 0)

	harness.Eventually(t, func() error {
		group := parse[struct{ Lag, Members any }](t, s.get("/api/v1/groups/audit").has(200).body)
		written := s.metric("kubectl_kafka_records_delivered_total")
		if len(group.Members.([]any)) > 0 || written == count || group.Lag != count-written {
			return fmt.Errorf("%v of %d records were written, and the group is %v", written, count, group)
		}
		return nil
	})
}

func TestTwoServersSplitANamedGroupsPartitions(t *testing.T) {
	const path = "/v2/broker/?topics=orders&group.id=audit"
	cluster := newCluster(t)
	s := serve(t, cluster)
	sockets := []*socket{s.dial(path), serve(t, cluster).dial(path)}
	cluster.Produce(t, numbered(0, 30)...)

	type delivery struct{ socket, n int }
	deliveries := make(chan delivery, 60)
	for i, socket := range sockets {
		go func() {
			for {
				_, frame, err := socket.Read(t.Context())
				if err != nil {
					return
				}
				n := -1
				_, number, _ := strings.Cut(string(frame), `n\":`)
				_, _ = fmt.Sscanf(number, "%d", &n)
				deliveries <- delivery{i, n}
			}
		}()
	}
	var numbers []int
	shares := make([]int, 2)
	for patience := harness.Context(t); len(numbers) < 30; {
		select {
		case next := <-deliveries:
			numbers, shares[next.socket] = append(numbers, next.n), shares[next.socket]+1
		case <-patience.Done():
			t.Fatalf("only %v arrived", numbers)
		}
	}
	equal(t, slices.Sorted(slices.Values(numbers)), sequence(0, 30, 1))
	equal(t, slices.Sorted(slices.Values(shares)), []int{10, 20})
}
