package kafkaws

import (
	"bytes"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"

	"kubectl-kafka/pkg/internal/server/socket"
	"kubectl-kafka/pkg/plugin"
)

func TestParseTextFrame(t *testing.T) {
	for text, want := range map[string]plugin.Message{
		`{"topic":"orders","key":"k1","message":"héllo\n"}`:    {Topic: "orders", Key: []byte("k1"), Value: []byte("héllo\n")},
		`{"topic":"orders","key":"","message":"","ttl":[1]}`:   {Topic: "orders", Value: []byte{}},
		"\n" + `{ "topic" : 7, "key": true, "message": 1.10 }`: {Topic: "7", Key: []byte("true"), Value: []byte("1.10")},
		`{"topic":"a","message":9007199254740993}`:             {Topic: "a", Value: []byte("9007199254740993")},
	} {
		want.Direction = plugin.Input
		got, err := parseFrame(socket.Text([]byte(text)))
		if difference := cmp.Diff(want, got); err != nil || difference != "" {
			t.Errorf("%s: error %v, difference:\n%s", text, err, difference)
		}
	}
}

func TestMalformedFramesNameTheirFault(t *testing.T) {
	for _, c := range []struct {
		frame socket.Frame
		want  string
	}{
		{socket.Text([]byte(`hello`)), "one JSON object"},
		{socket.Text([]byte(`[]`)), "one JSON object"},
		{socket.Text([]byte("{\"topic\":\"a\",\"message\":\"\xff\"}")), "one JSON object"},
		{socket.Text([]byte(`null`)), `no "topic"`},
		{socket.Text([]byte(`{"topic":"a"}`)), `no "message"`},
		{socket.Text([]byte(`{"topic":"a","message":{}}`)), `"message" must be`},
		{socket.Text([]byte(`{"topic":"a","key":null,"message":""}`)), `"key" must be`},
		{socket.Text([]byte(`{"topic":"a b","message":""}`)), "not a legal topic"},
		{socket.Frame{Kind: websocket.MessageBinary, Payload: nil}, "shorter than the topic"},
		{socket.Frame{Kind: websocket.MessageBinary, Payload: []byte("\x07orders")}, "shorter than the topic"},
		{socket.Frame{Kind: websocket.MessageBinary, Payload: []byte("\x00value")}, "not a legal topic"},
	} {
		if _, err := parseFrame(c.frame); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.frame.Payload, err, c.want)
		}
	}
}

func TestFormatFrame(t *testing.T) {
	longTopic := strings.Repeat("t", 249)
	for want, message := range map[string]plugin.Message{
		`{"topic":"orders","key":"k1","message":"<a&b>"}`: {Topic: "orders", Key: []byte("k1"), Value: []byte("<a&b>")},
		`{"topic":"orders","message":""}`:                 {Topic: "orders"},
		"{\"topic\":\"orders\",\"message\":\"a\ufffd\"}":  {Topic: "orders", Value: []byte("a\xff")},
		"\x06ordershi":     {Topic: "orders", Key: []byte("k1"), Value: []byte("hi"), Binary: true},
		"\xf9" + longTopic: {Topic: longTopic, Binary: true},
	} {
		if got := formatFrame(message); string(got.Payload) != want || (got.Kind == websocket.MessageBinary) != message.Binary {
			t.Errorf("got %v %q, want %q", got.Kind, got.Payload, want)
		}
	}
}

func FuzzBinaryFrame(f *testing.F) {
	for _, seed := range []string{"", "\x00", "\x06ordershi", "\x06orders", "\xffa", "\x80" + strings.Repeat("t", 130)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		message, err := parseFrame(socket.Frame{Kind: websocket.MessageBinary, Payload: payload})
		if err == nil && !bytes.Equal(formatFrame(message).Payload, payload) {
			t.Errorf("%q was read as %+v", payload, message)
		}
	})
}

func FuzzTextFrame(f *testing.F) {
	for _, seed := range []string{"", "null", `{"topic":"a","message":"\ud800"}`, `{"topic":1,"key":false,"message":"\u0000\""}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		message, err := parseFrame(socket.Text(payload))
		if err != nil {
			return
		}
		again, err := parseFrame(formatFrame(message))
		if difference := cmp.Diff(message, again); err != nil || difference != "" {
			t.Errorf("%q: error %v, difference:\n%s", payload, err, difference)
		}
	})
}
