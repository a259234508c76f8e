package kubeapi

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/coder/websocket"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/streaming/pkg/httpstream"
)

// Upgrade is one of the two ways to open a port-forward tunnel.
type Upgrade string

// The upgrades, by the value of their Upgrade header.
const (
	SPDY      Upgrade = "SPDY/3.1"
	WebSocket Upgrade = "websocket"
)

// GatewayRefusal is the body with which a refused upgrade is answered.
const GatewayRefusal = "this gateway does not pass that upgrade"

const portForwardProtocol = "portforward.k8s.io"

// RefuseUpgrades plays a gateway in front of the server that does not pass the given upgrades.
func (s *Server) RefuseUpgrades(upgrades ...Upgrade) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusedUpgrades = upgrades
}

func (s *Server) servePortForward(w http.ResponseWriter, r *http.Request) {
	upgrade, verb := SPDY, "create"
	if strings.EqualFold(r.Header.Get("Upgrade"), string(WebSocket)) {
		upgrade, verb = WebSocket, "get"
	}
	s.mu.Lock()
	refused := slices.Contains(s.refusedUpgrades, upgrade)
	if refused {
		s.requests["refused upgrade"]++
	}
	s.mu.Unlock()
	if refused {
		http.Error(w, GatewayRefusal, http.StatusBadRequest)
		return
	}
	if !s.authorize(w, r, verb, schema.GroupResource{Resource: "pods/portforward"}) {
		return
	}
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	if _, ok := s.get(key{"Pod", namespace, name}); !ok {
		writeError(w, apierrors.NewNotFound(schema.GroupResource{Resource: "pods"}, name))
		return
	}

	toKubelet := r.Clone(r.Context())
	toKubelet.URL.Path = "/portForward/" + namespace + "/" + name
	if upgrade == SPDY {
		s.kubelet.ServeHTTP(w, toKubelet)
	} else {
		s.unwrapWebSocket(w, toKubelet)
	}
}

// unwrapWebSocket hands the kubelet the SPDY connection that travels inside a WebSocket.
func (s *Server) unwrapWebSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{string(SPDY) + "+" + portForwardProtocol}})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	r.Header = http.Header{
		httpstream.HeaderConnection:      {httpstream.HeaderUpgrade},
		httpstream.HeaderUpgrade:         {string(SPDY)},
		httpstream.HeaderProtocolVersion: {portForwardProtocol},
	}
	conn := websocket.NetConn(context.WithoutCancel(r.Context()), socket, websocket.MessageBinary)
	s.kubelet.ServeHTTP(upgraded{httptest.NewRecorder(), conn}, r)
}

// upgraded is a response whose connection is past its handshake: headers go nowhere.
type upgraded struct {
	http.ResponseWriter
	conn net.Conn
}

func (u upgraded) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return u.conn, bufio.NewReadWriter(bufio.NewReader(u.conn), bufio.NewWriter(u.conn)), nil
}
