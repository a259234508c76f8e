// Package rawkafka speaks Kafka's protocol on one connection, with no retries and no negotiation, so that a test sees
// exactly what a port does. It shares no code with the product's framing.
package rawkafka

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
)

// ClientID is in the header of every request.
const ClientID = "raw-client"

// Conn is a client's connection. One goroutine may send while another receives.
type Conn struct {
	net.Conn
	sent, received int32 // correlation ids
}

// Dial connects. Everything on the connection must be done within limit.
func Dial(address string, limit time.Duration) (*Conn, error) {
	conn, err := net.DialTimeout("tcp", address, limit)
	if err != nil {
		return nil, err
	}
	return &Conn{Conn: conn}, conn.SetDeadline(time.Now().Add(limit))
}

// Open connects until the test ends.
func Open(t testing.TB, address string) *Conn {
	t.Helper()
	conn, err := Dial(address, harness.Patience)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

// Encode returns the frame of the connection's next request, at the version that is set in it.
func (c *Conn) Encode(request kmsg.Request) []byte {
	c.sent++
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID(ClientID)).AppendRequest(nil, request, c.sent)
}

// Send writes a request.
func (c *Conn) Send(request kmsg.Request) error {
	_, err := c.Write(c.Encode(request))
	return err
}

// ReceiveBody returns the undecoded answer to a request, which must be the oldest one that awaits an answer.
func (c *Conn) ReceiveBody(request kmsg.Request) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(c, prefix[:]); err != nil {
		return nil, err
	}
	frame := kbin.Reader{Src: make([]byte, binary.BigEndian.Uint32(prefix[:]))}
	if _, err := io.ReadFull(c, frame.Src); err != nil {
		return nil, err
	}
	id := frame.Int32()
	if id <= c.received {
		return nil, fmt.Errorf("the reply to request %d came after that to %d", id, c.received)
	}
	c.received = id
	if request.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
		kmsg.SkipTags(&frame)
	}
	return frame.Src, frame.Complete()
}

// Receive is ReceiveBody with decoding.
func (c *Conn) Receive(request kmsg.Request) (kmsg.Response, error) {
	body, err := c.ReceiveBody(request)
	if err != nil {
		return nil, err
	}
	response := request.ResponseKind()
	return response, response.ReadFrom(body)
}

// Request sends a request and returns its answer.
func (c *Conn) Request(request kmsg.Request) (kmsg.Response, error) {
	if err := c.Send(request); err != nil {
		return nil, err
	}
	response, err := c.Receive(request)
	if err == nil && c.received != c.sent {
		err = fmt.Errorf("request %d got the reply to %d", c.sent, c.received)
	}
	return response, err
}

// Ask is Request for a test that needs the answer.
func Ask[Response kmsg.Response](t testing.TB, conn *Conn, request kmsg.Request) Response {
	t.Helper()
	response, err := conn.Request(request)
	if err != nil {
		t.Fatalf("%s v%d to %s: %v", kmsg.NameForKey(request.Key()), request.GetVersion(), conn.RemoteAddr(), err)
	}
	return response.(Response)
}

// ListBrokers is a request for the brokers and no topics.
func ListBrokers() *kmsg.MetadataRequest {
	return &kmsg.MetadataRequest{Version: 12, Topics: []kmsg.MetadataRequestTopic{}}
}

// FetchAll is a request for as much of a partition as a reply can hold.
func FetchAll(topic string, partition int32) *kmsg.FetchRequest {
	const limit = 100 << 20
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.PartitionMaxBytes = partition, limit
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.MaxBytes = 12, limit
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	return request
}

// Probe asks for the brokers on a connection of its own.
func Probe(address string, limit time.Duration) (*kmsg.MetadataResponse, error) {
	conn, err := Dial(address, limit)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	response, err := conn.Request(ListBrokers())
	if err != nil {
		return nil, fmt.Errorf("asking %s for the brokers: %w", address, err)
	}
	return response.(*kmsg.MetadataResponse), nil
}
