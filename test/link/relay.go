package link

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	chunkSize = 32 << 10
	// chunksInFlight plays the part of TCP's window: a receiver that stalls soon stalls the sender.
	chunksInFlight = 128
)

// relay is one connection across the link.
type relay struct {
	link     *Link
	client   net.Conn
	ctx      context.Context
	cancel   context.CancelFunc
	stranded atomic.Bool
}

// chunk is bytes on their way. One without data stands for the sender's close.
type chunk struct {
	data []byte
	due  time.Time
}

func newRelay(link *Link, client net.Conn) *relay {
	ctx, cancel := context.WithCancel(context.Background())
	return &relay{link: link, client: client, ctx: ctx, cancel: cancel}
}

func (r *relay) close() {
	r.cancel()
	r.client.Close()
}

func (r *relay) run() {
	defer r.close()
	handshake := time.Duration(r.link.roundTrip.Load())
	if !r.waitUntil(time.Now().Add(handshake)) {
		return
	}
	server, err := new(net.Dialer).DialContext(r.ctx, "tcp", r.link.target)
	if err != nil {
		return
	}
	defer server.Close()
	context.AfterFunc(r.ctx, func() { server.Close() })

	var directions sync.WaitGroup
	directions.Go(func() { r.carry(r.client, server) })
	directions.Go(func() { r.carry(server, r.client) })
	directions.Wait()
}

func (r *relay) carry(from, to net.Conn) {
	inFlight := make(chan chunk, chunksInFlight)
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { r.read(from, inFlight) })

	for next := range inFlight {
		if !r.waitUntil(next.due) {
			return
		}
		switch {
		case r.stranded.Load():
			if next.data == nil && from == r.client {
				r.close() // the client has given up, so nobody is left to deceive
			}
		case next.data == nil:
			_ = to.(*net.TCPConn).CloseWrite() // fails only if the receiver has gone too
		default:
			if _, err := to.Write(next.data); err != nil {
				r.close()
			}
		}
	}
}

func (r *relay) read(from net.Conn, inFlight chan<- chunk) {
	defer close(inFlight)
	buffer := make([]byte, chunkSize)
	for ended := false; !ended; {
		n, err := from.Read(buffer)
		next := chunk{due: time.Now().Add(time.Duration(r.link.roundTrip.Load()) / 2)}
		if ended = err != nil; !ended {
			next.data = bytes.Clone(buffer[:n])
		}
		select {
		case inFlight <- next:
		case <-r.ctx.Done():
			return
		}
	}
}

// waitUntil waits for a moment, and then for the end of any silence. It reports false if the connection was cut.
func (r *relay) waitUntil(due time.Time) bool {
	if delay := time.Until(due); delay > 0 {
		select {
		case <-time.After(delay):
		case <-r.ctx.Done():
		}
	}
	select {
	case <-r.link.whenAudible():
	case <-r.ctx.Done():
	}
	return r.ctx.Err() == nil
}
