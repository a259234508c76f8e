package plugin

import (
	"context"
	"net/url"
	"sync"
)

// Transform changes or discards a message on its way between a client of serve and Kafka.
type Transform interface {
	// Name is what --input-transform and --output-transform call it.
	Name() string
	// Apply changes message in place. One Transform serves all connections at once, so Apply must be safe for
	// concurrent use. An error or a panic drops this one message and is reported.
	Apply(ctx context.Context, message *Message, connection *Connection) error
}

// Direction says which way a message travels.
type Direction string

// The two directions.
const (
	// Input is from a client to Kafka.
	Input Direction = "input"
	// Output is from Kafka to a client.
	Output Direction = "output"
)

// Message is what a Transform works on. Its bytes belong to the Transform, and nil means null.
type Message struct {
	Direction Direction
	Topic     string
	Key       []byte
	Value     []byte
	// Binary is the kind of kafka-websocket frame that the message came in, or will leave in.
	Binary bool
	// Discard drops the message without a report.
	Discard bool
}

// Connection is the WebSocket, or the single HTTP request, that a message travels on.
type Connection struct {
	// ID is unique within one run of the server.
	ID string
	// URL is the requested path and query, without the access token.
	URL           *url.URL
	RemoteAddress string
	Subprotocol   string
	// Secure is true over TLS.
	Secure bool
	// User is the subject of the client's verified certificate, or empty.
	User string
	// Properties holds a Transform's own state, by string keys, for as long as the connection lasts.
	Properties sync.Map
	// Send writes a further message to the client, past the output transform. It works on kafka-websocket
	// connections and returns an error on any other.
	Send func(ctx context.Context, message Message) error
	// Close ends the connection and tells the client the reason.
	Close func(reason string)
}
