package sandbox

import (
	"errors"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/xdg-go/scram"
)

var errBadCredentials = errors.New("invalid credentials")

// mechanism is the SASL mechanism's name, or empty for a login without SASL.
func (a Authentication) mechanism() string {
	if a == MutualTLS {
		return ""
	}
	return strings.ToUpper(string(a))
}

// Logins counts the successful SASL logins so far, renewals included.
func (c *Cluster) Logins() int { return int(c.logins.Load()) }

// exchange takes a client's SASL token and returns the server's, and whether that completes the login.
type exchange func(token string) (reply string, done bool, err error)

// saslGate stands before a broker and keeps Kafka's rules for logins, which the fake broker does not: a session
// expires, and a refusal is explained before the connection closes.
type saslGate struct {
	cluster   *Cluster
	mechanism string
	client    net.Conn
	broker    net.Conn

	askedVersions bool
	exchange      exchange // set during a login
	loggedInAt    time.Time
	renewedAt     time.Time
}

func (c *Cluster) serveSASL(client net.Conn, n *node, mechanism string) {
	defer client.Close()
	broker, err := c.dialBroker(n)
	if err != nil {
		return
	}
	defer broker.Close()
	gate := saslGate{cluster: c, mechanism: mechanism, client: client, broker: broker}
	for {
		request, err := readRequest(client)
		if err != nil || gate.handle(request) != nil {
			return
		}
	}
}

// handle returns an error if the connection must close.
func (g *saslGate) handle(r request) error {
	switch body := r.Request.(type) {
	case *kmsg.SASLHandshakeRequest:
		return g.handshake(r, body)
	case *kmsg.SASLAuthenticateRequest:
		return g.authenticate(r, body)
	case *kmsg.ApiVersionsRequest:
		if g.loggedInAt.IsZero() && !g.askedVersions && g.exchange == nil {
			g.askedVersions = true
			return g.forward(r)
		}
	}
	lifetime := g.cluster.options.SessionLifetime
	if g.loggedInAt.IsZero() || g.exchange != nil || lifetime > 0 && time.Since(g.loggedInAt) > lifetime {
		return errors.New("not logged in")
	}
	return g.forward(r)
}

func (g *saslGate) forward(r request) error {
	if _, err := g.broker.Write(r.frame); err != nil {
		return err
	}
	if produce, ok := r.Request.(*kmsg.ProduceRequest); ok && produce.Acks == 0 {
		return nil
	}
	reply, err := readFrame(g.broker)
	if err != nil {
		return err
	}
	_, err = g.client.Write(reply)
	return err
}

func (g *saslGate) handshake(r request, body *kmsg.SASLHandshakeRequest) error {
	response := body.ResponseKind().(*kmsg.SASLHandshakeResponse)
	response.SupportedMechanisms = []string{g.mechanism}
	renewal := !g.loggedInAt.IsZero()
	switch {
	case renewal && (g.cluster.options.SessionLifetime == 0 || time.Since(g.renewedAt) < time.Second):
		response.ErrorCode = kerr.IllegalSaslState.Code
		return r.answer(g.client, response)
	case body.Mechanism != g.mechanism:
		response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		return errors.Join(kerr.UnsupportedSaslMechanism, r.answer(g.client, response))
	case renewal:
		g.renewedAt = time.Now()
	}
	g.exchange = g.cluster.newExchange(g.mechanism)
	return r.answer(g.client, response)
}

func (g *saslGate) authenticate(r request, body *kmsg.SASLAuthenticateRequest) error {
	if g.exchange == nil {
		return kerr.IllegalSaslState
	}
	response := body.ResponseKind().(*kmsg.SASLAuthenticateResponse)
	reply, done, err := g.exchange(string(body.SASLAuthBytes))
	if err != nil {
		response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		response.ErrorMessage = new("Authentication failed during authentication due to invalid credentials with SASL mechanism " + g.mechanism)
		return errors.Join(err, r.answer(g.client, response))
	}
	response.SASLAuthBytes = []byte(reply)
	if done {
		g.exchange, g.loggedInAt = nil, time.Now()
		g.cluster.logins.Add(1)
		response.SessionLifetimeMillis = g.cluster.options.SessionLifetime.Milliseconds()
	}
	return r.answer(g.client, response)
}

func (c *Cluster) newExchange(mechanism string) exchange {
	switch mechanism {
	case SCRAM.mechanism():
		return c.scramExchange()
	case OAuthBearer.mechanism():
		return c.bearerExchange
	default:
		return c.plainExchange
	}
}

func (c *Cluster) plainExchange(token string) (string, bool, error) {
	if fields := strings.Split(token, "\x00"); len(fields) == 3 {
		if password, ok := c.password(fields[1]); ok && password == fields[2] {
			return "", true, nil
		}
	}
	return "", false, errBadCredentials
}

// bearerExchange answers a bad token with a document, and fails only when the client has acknowledged that.
func (c *Cluster) bearerExchange(message string) (string, bool, error) {
	_, rest, found := strings.Cut(message, "\x01auth=Bearer ")
	token, _, _ := strings.Cut(rest, "\x01")
	switch {
	case !found:
		return "", false, errBadCredentials
	case c.validToken(token):
		return "", true, nil
	default:
		return `{"status":"invalid_token"}`, false, nil
	}
}

func (c *Cluster) scramExchange() exchange {
	server, err := scram.SHA512.NewServer(func(name string) (scram.StoredCredentials, error) {
		password, ok := c.password(name)
		if !ok {
			return scram.StoredCredentials{}, errBadCredentials
		}
		client, err := scram.SHA512.NewClientUnprepped(name, password, "")
		if err != nil {
			return scram.StoredCredentials{}, err
		}
		return client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: "salt of " + name, Iters: 4096})
	})
	must(err)
	conversation := server.NewConversation()
	return func(token string) (string, bool, error) {
		reply, err := conversation.Step(token)
		return reply, conversation.Valid(), err
	}
}
