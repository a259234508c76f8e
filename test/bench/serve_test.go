//go:build bench

package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"kubectl-kafka/test/harness"
)

const (
	crowdSockets = 1000
	pacedRate    = 100 // records a second
	socketDump   = 300_000
)

type servedKafka struct {
	*harness.Process
	url string
}

func startServe(t *testing.T, flags ...string) servedKafka {
	t.Helper()
	process := cluster.Start(t, cluster.Plugin(t, append([]string{"serve", "-p", "0", "-b", cluster.Direct()}, flags...)...))
	return servedKafka{process, process.Stderr.WaitMatch(`Serving address=(\S+)`)[1]}
}

func (s servedKafka) dial(t *testing.T, path string) *websocket.Conn {
	t.Helper()
	conn, err := s.tryDial(t, path)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func (s servedKafka) tryDial(t *testing.T, path string) (*websocket.Conn, error) {
	conn, _, err := websocket.Dial(harness.Context(t), s.url+path, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return conn, nil
}

// brokerConnections counts the process's sockets, less those of its clients and its two listeners.
func (s servedKafka) brokerConnections(clients int) float64 {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.Pid()))
	sockets := 0
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			sockets++
		}
	}
	return float64(sockets - clients - 2)
}

// eachFrame reads until handle has had enough. It reuses one buffer, to leave the processors to the server.
func eachFrame(ctx context.Context, conn *websocket.Conn, handle func(frame []byte) (more bool)) error {
	defer context.AfterFunc(ctx, func() { _ = conn.CloseNow() })()
	var frame bytes.Buffer
	for more := true; more; more = handle(frame.Bytes()) {
		_, reader, err := conn.Reader(context.Background())
		if err != nil {
			return err
		}
		frame.Reset()
		if _, err := io.Copy(&frame, reader); err != nil {
			return err
		}
	}
	return nil
}

// producePaced sends count records at pacedRate, each holding its number and the time it was sent.
func producePaced(t *testing.T, producer *kgo.Client, count int) {
	t.Helper()
	ticker := time.NewTicker(time.Second / pacedRate)
	defer ticker.Stop()
	outcome := kgo.AbortingFirstErrPromise(producer)
	for n := range count {
		<-ticker.C
		producer.Produce(t.Context(), &kgo.Record{Partition: int32(n % 3), Value: fmt.Appendf(nil, "<%d@%d>", n, time.Now().UnixNano())}, outcome.Promise())
	}
	if err := outcome.Err(); err != nil {
		t.Fatal(err)
	}
}

func parsePaced(text []byte) (n int, milliseconds float64) {
	_, text, _ = bytes.Cut(text, []byte("<"))
	text, _, _ = bytes.Cut(text, []byte(">"))
	number, sent, _ := bytes.Cut(text, []byte("@"))
	n, _ = strconv.Atoi(string(number))
	nanoseconds, _ := strconv.ParseInt(string(sent), 10, 64)
	return n, float64(time.Now().UnixNano()-nanoseconds) / 1e6
}

func pacedProducer(t *testing.T, topic string) *kgo.Client {
	t.Helper()
	producer := cluster.Client(t, kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	producePaced(t, producer, 30)
	return producer
}

// followPaced returns each record's delay on each socket. A record that is missed or repeated fails the test.
func followPaced(t *testing.T, sockets []*websocket.Conn, producer *kgo.Client, count int) []float64 {
	t.Helper()
	delays := make([]float64, len(sockets)*count)
	readers, ctx := errgroup.WithContext(harness.Context(t))
	for i, conn := range sockets {
		own, received := delays[i*count:(i+1)*count], 0
		readers.Go(func() error {
			return eachFrame(ctx, conn, func(frame []byte) bool {
				n, delay := parsePaced(frame)
				if own[n] != 0 {
					t.Errorf("socket %d got record %d twice", i, n)
				}
				own[n], received = delay, received+1
				return received < count
			})
		})
	}
	producePaced(t, producer, count)
	if err := readers.Wait(); err != nil {
		t.Fatalf("a socket missed records: %v", err)
	}
	return delays
}

func TestServeCrowd(t *testing.T) {
	topic := bulkTopic(t)
	producer := pacedProducer(t, topic)
	measure := func(count int) (megabytes, connections, delay []float64) {
		s := startServe(t)
		sockets := make([]*websocket.Conn, count)
		var dialers errgroup.Group
		dialers.SetLimit(50)
		for i := range sockets {
			dialers.Go(func() (err error) {
				sockets[i], err = s.tryDial(t, "/v2/broker/?topics="+topic)
				return err
			})
		}
		if err := dialers.Wait(); err != nil {
			t.Fatal(err)
		}
		defer s.Signal(os.Kill)
		delays := followPaced(t, sockets, producer, 5*pacedRate)
		return []float64{float64(s.ResidentBytes()) / 1e6}, []float64{s.brokerConnections(count)}, []float64{percentile(delays, 99)}
	}
	oneMegabytes, oneConnections, oneDelay := measure(1)
	megabytes, connections, delay := measure(crowdSockets)
	const name, peer = "serve, 1,000 sockets at 100 records/s, ", "one socket"
	report(t, comparison{name: name + "resident", peer: peer, unit: "MB", goal: oursAtMost(300)}, megabytes, oneMegabytes)
	report(t, comparison{name: name + "broker connections", peer: peer, unit: "count", goal: oursAtMost(50)}, connections, oneConnections)
	report(t, comparison{name: name + "p99 delay", peer: peer, unit: "ms"}, delay, oneDelay)
}

func TestServeDelay(t *testing.T) {
	const count = pacedRate
	topic := bulkTopic(t)
	producer, s := pacedProducer(t, topic), startServe(t)
	throughSocket := func() float64 {
		socket := s.dial(t, "/v2/broker/?topics="+topic)
		defer socket.CloseNow()
		return percentile(followPaced(t, []*websocket.Conn{socket}, producer, count), 99)
	}
	straight := func() float64 {
		consumer := cluster.Client(t, kgo.ConsumeTopics(topic), kgo.ConsumeResetOffset(kgo.NewOffset().AfterMilli(time.Now().UnixMilli()+1)))
		defer consumer.Close()
		var delays []float64
		reader, ctx := errgroup.WithContext(harness.Context(t))
		reader.Go(func() error {
			for len(delays) < count && ctx.Err() == nil {
				consumer.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
					_, delay := parsePaced(r.Value)
					delays = append(delays, delay)
				})
			}
			return ctx.Err()
		})
		time.Sleep(200 * time.Millisecond) // for the consumer to connect
		producePaced(t, producer, count)
		if err := reader.Wait(); err != nil {
			t.Fatal(err)
		}
		return percentile(delays, 99)
	}
	compare(t, comparison{name: "serve, record to socket, p99", peer: "franz-go consumer", unit: "ms", goal: oursAtMost(50)}, throughSocket, straight)
}

func TestServeOneSocket(t *testing.T) {
	topic := bulkTopic(t)
	records := make([]*kgo.Record, socketDump)
	for n := range records {
		records[n] = &kgo.Record{Partition: int32(n % 3), Value: fmt.Appendf(nil, `{"id":%d,"item":"tea","note":%q}`, n, strings.Repeat("x", 60))}
	}
	cluster.Seed(t, topic, records...)
	s := startServe(t, "-k", "auto.offset.reset=earliest")

	snoop := func() float64 {
		command := cluster.Command("sh", "-c", `"$@" | wc -l`, "-", harness.Binary(t), "snoop", topic, "-b", cluster.Direct(), "--from", "beginning", "--no-follow", "-o", "json")
		return perSecond(socketDump, func() {
			if lines := strings.TrimSpace(cluster.Output(t, command)); lines != strconv.Itoa(socketDump) {
				t.Fatalf("snoop printed %s lines", lines)
			}
		})
	}
	fastEnough := goal{"100000 or more, or 0.5x", func(ours, ratio float64) bool { return ours >= 100_000 || ratio >= 0.5 }}
	for _, route := range []struct{ name, path string }{
		{"native stream", "/api/v1/topics/" + topic + "/stream?from=beginning"},
		{"kafka-websocket", "/v2/broker/?topics=" + topic},
	} {
		compare(t, comparison{name: "serve, one socket, " + route.name, peer: "snoop -o json", unit: "records/s", goal: fastEnough}, func() float64 {
			return perSecond(socketDump, func() {
				socket, received := s.dial(t, route.path), 0
				defer socket.CloseNow()
				if err := eachFrame(harness.Context(t), socket, func(frame []byte) bool {
					received += bytes.Count(frame, []byte(`{"topic":`))
					return received < socketDump
				}); err != nil {
					t.Fatal(err)
				}
			})
		}, snoop)
	}
}
