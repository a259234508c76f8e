// Package link is a TCP relay that behaves like a bad network: it adds delay, goes silent, and cuts connections.
package link

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Link relays connections from a local address to a target. All methods are safe for concurrent use.
type Link struct {
	address   string
	target    string
	roundTrip atomic.Int64
	accepted  atomic.Int64
	running   sync.WaitGroup

	mu       sync.Mutex
	listener net.Listener  // nil while the link is down
	audible  chan struct{} // closed unless the link is silent
	relays   map[*relay]struct{}
}

// Start relays from a free loopback port to target.
func Start(target string) (*Link, error) { return Listen("127.0.0.1:0", target) }

// Listen relays from address to target.
func Listen(address, target string) (*Link, error) {
	l := &Link{address: address, target: target, audible: make(chan struct{}), relays: map[*relay]struct{}{}}
	close(l.audible)
	if err := l.Up(); err != nil {
		return nil, err
	}
	l.address = l.listener.Addr().String()
	return l, nil
}

// Address is the HOST:PORT to dial instead of the target.
func (l *Link) Address() string { return l.address }

// SetRoundTrip delays bytes by half of roundTrip in each direction, and a new connection by one more round trip for
// TCP's handshake.
func (l *Link) SetRoundTrip(roundTrip time.Duration) { l.roundTrip.Store(int64(roundTrip)) }

// Silence holds back all bytes and closes, on open and new connections, until Resume.
func (l *Link) Silence() {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.audible:
		l.audible = make(chan struct{})
	default:
	}
}

// Resume ends Silence and delivers what it held back.
func (l *Link) Resume() {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.audible:
	default:
		close(l.audible)
	}
}

// Strand makes the open connections swallow everything for good, without closing them, as after a laptop's sleep or a
// change of VPN. New connections work.
func (l *Link) Strand() {
	l.each(func(r *relay) { r.stranded.Store(true) })
}

// Cut closes the open connections. New connections work.
func (l *Link) Cut() { l.each((*relay).close) }

// Down closes the open connections and refuses new ones until Up.
func (l *Link) Down() {
	l.mu.Lock()
	if l.listener != nil {
		l.listener.Close()
		l.listener = nil
	}
	l.mu.Unlock()
	l.Cut()
}

// Up listens again on the same address.
func (l *Link) Up() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listener != nil {
		return nil
	}
	listener, err := net.Listen("tcp", l.address)
	if err != nil {
		return err
	}
	l.listener = listener
	l.running.Go(func() { l.accept(listener) })
	return nil
}

// Open counts the connections that are open now.
func (l *Link) Open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.relays)
}

// Accepted counts all connections so far.
func (l *Link) Accepted() int { return int(l.accepted.Load()) }

// Close takes the link down and waits for its goroutines.
func (l *Link) Close() {
	l.Down()
	l.running.Wait()
}

func (l *Link) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		l.accepted.Add(1)
		r := newRelay(l, client)
		l.mu.Lock()
		if l.listener != listener {
			r.close()
		}
		l.relays[r] = struct{}{}
		l.mu.Unlock()
		l.running.Go(func() {
			r.run()
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.relays, r)
		})
	}
}

func (l *Link) each(do func(*relay)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for r := range l.relays {
		do(r)
	}
}

func (l *Link) whenAudible() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.audible
}
