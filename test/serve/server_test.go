// Package serve tests the built binary's server against the sandbox.
package serve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/sandbox"
)

const (
	schemaDir = "--schema-dir=testdata/schemas"
	// teaOrder is {"item":"tea","qty":2} as shop.Order. It also fits shop.Stock.
	teaOrder = "\x06tea\x04"
)

// server is one running serve.
type server struct {
	*harness.Process
	t      *testing.T
	url    string
	client *http.Client
}

// newCluster has the topics orders, with three partitions, and refunds, with one.
func newCluster(t *testing.T) *sandbox.Cluster {
	t.Helper()
	t.Parallel()
	return sandbox.Start(t, sandbox.Options{Topics: map[string]int32{"orders": 3, "refunds": 1}, AdvertiseLoopback: true})
}

func serve(t *testing.T, cluster *sandbox.Cluster, flags ...string) *server {
	t.Helper()
	return start(t, cluster.Command(append([]string{"serve", "-p", "0", "-b", cluster.DirectAddress()}, flags...)...))
}

func start(t *testing.T, command harness.Command) *server {
	t.Helper()
	process := harness.Start(t, command)
	return &server{Process: process, t: t, url: process.Stderr.WaitMatch(`Serving address=(\S+)`)[1], client: &http.Client{}}
}

// at makes a record whose timestamp is that many milliseconds after 2024-03-05T10:15:30Z.
func at(millis int, topic string, partition int32, key, value string) *kgo.Record {
	r := &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value), Timestamp: time.UnixMilli(1709633730_000 + int64(millis))}
	if key != "" {
		r.Key = []byte(key)
	}
	return r
}

// numbered makes the orders {"n":from} to {"n":to-1}, in order of time and spread over the partitions.
func numbered(from, to int) (records []*kgo.Record) {
	for n := from; n < to; n++ {
		records = append(records, at(n, "orders", int32(n%3), fmt.Sprint("k", n%5), fmt.Sprintf(`{"n":%d}`, n)))
	}
	return records
}

func sequence(from, to, step int) (numbers []int) {
	for n := from; n < to; n += step {
		numbers = append(numbers, n)
	}
	return numbers
}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// do takes headers as pairs of name and value.
func (s *server) do(method, path, body string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(harness.Context(s.t), method, s.url+path, strings.NewReader(body))
	harness.NoError(s.t, err)
	request.Header = headerOf(headers)
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	harness.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	harness.NoError(s.t, err)
	return answer{s.t, response.StatusCode, response.Header, string(text)}
}

func headerOf(pairs []string) http.Header {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Add(pairs[i], pairs[i+1])
	}
	return header
}

func (s *server) get(path string, headers ...string) answer {
	s.t.Helper()
	return s.do(http.MethodGet, path, "", headers...)
}

func (s *server) post(path, body string) answer {
	s.t.Helper()
	return s.do(http.MethodPost, path, body)
}

// has checks the status, and that the body, without the white space between its JSON tokens, holds every part.
func (a answer) has(status int, parts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d, want %d: %.2000s", a.status, status, a.body)
	}
	for _, part := range parts {
		if !strings.Contains(a.compact(), part) {
			a.t.Errorf("the answer lacks %s: %.2000s", part, a.compact())
		}
	}
	return a
}

func (a answer) is(want string) {
	a.t.Helper()
	equal(a.t, a.has(http.StatusOK).compact(), want)
}

func (a answer) compact() string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(a.body)) != nil {
		return a.body
	}
	return compact.String()
}

func (s *server) metric(name string) float64 {
	s.t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(s.get("/metrics").body)
	if match == nil {
		s.t.Fatalf("there is no metric %s", name)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	harness.NoError(s.t, err)
	return value
}

func (s *server) awaitMetric(name string, want float64) {
	s.t.Helper()
	harness.Eventually(s.t, func() error {
		if got := s.metric(name); got != want {
			return fmt.Errorf("%s is %v, want %v", name, got, want)
		}
		return nil
	})
}

type socket struct {
	*websocket.Conn
	t *testing.T
}

// tryDial returns the handshake's status, and a socket if that is 101.
func (s *server) tryDial(path string, headers ...string) (*socket, int) {
	s.t.Helper()
	header := headerOf(headers)
	options := &websocket.DialOptions{HTTPClient: s.client, HTTPHeader: header, Subprotocols: header.Values("Sec-WebSocket-Protocol")}
	conn, response, err := websocket.Dial(harness.Context(s.t), s.url+path, options) //nolint:bodyclose // the library owns the body
	if response == nil {
		s.t.Fatal(err)
	}
	if err != nil {
		return nil, response.StatusCode
	}
	conn.SetReadLimit(-1)
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return &socket{conn, s.t}, response.StatusCode
}

func (s *server) dial(path string, headers ...string) *socket {
	s.t.Helper()
	opened, status := s.tryDial(path, headers...)
	if opened == nil {
		s.t.Fatalf("%s: the handshake got status %d", path, status)
	}
	return opened
}

func (s *server) refusesSocket(status int, path string, headers ...string) {
	s.t.Helper()
	if _, got := s.tryDial(path, headers...); got != status {
		s.t.Errorf("%s: the handshake got status %d, want %d", path, got, status)
	}
}

func (s *socket) send(text string) {
	s.t.Helper()
	harness.NoError(s.t, s.Write(harness.Context(s.t), websocket.MessageText, []byte(text)))
}

func (s *socket) next() string {
	s.t.Helper()
	_, payload, err := s.Read(harness.Context(s.t))
	harness.NoError(s.t, err)
	return string(payload)
}

func (s *socket) receives(frames ...string) {
	s.t.Helper()
	for _, want := range frames {
		equal(s.t, s.next(), want)
	}
}

// closesWith fails if a data frame comes first.
func (s *socket) closesWith(code websocket.StatusCode, reason string) {
	s.t.Helper()
	_, payload, err := s.Read(harness.Context(s.t))
	if websocket.CloseStatus(err) != code || !strings.Contains(err.Error(), reason) {
		s.t.Errorf("got %.200q and %v, want close code %d with %q", payload, err, code, reason)
	}
}

func parse[Value any](t *testing.T, text string) (value Value) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return value
}

func equal[Value any](t *testing.T, got, want Value) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%.3000s", difference)
	}
}

func failsToStart(t *testing.T, command harness.Command, parts ...string) {
	t.Helper()
	result := harness.Run(t, command)
	for _, part := range parts {
		if result.ExitCode != 1 || !strings.Contains(result.Stderr, part) {
			t.Errorf("%v: exit status %d, want 1 and %q in:\n%s", command.Args, result.ExitCode, part, result.Stderr)
		}
	}
}

func (s *server) awaitStatus(path string, want int) {
	s.t.Helper()
	harness.Eventually(s.t, func() error {
		if got := s.get(path).status; got != want {
			return fmt.Errorf("%s answers %d, want %d", path, got, want)
		}
		return nil
	})
}
