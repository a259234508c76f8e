package harness

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Endpoints is a line of `expose -o json`.
type Endpoints struct {
	BootstrapServers string
	Brokers          []Endpoint
}

// Endpoint is the local address of one node.
type Endpoint struct {
	ID      int32
	Pod     string
	Address string
	Ready   bool
}

// Broker returns the endpoint of a node, which is empty if the node is not listed.
func (e Endpoints) Broker(id int32) Endpoint {
	if i := slices.IndexFunc(e.Brokers, func(b Endpoint) bool { return b.ID == id }); i >= 0 {
		return e.Brokers[i]
	}
	return Endpoint{}
}

// Exposed is a running `expose -o json`, with the endpoints that it first printed.
type Exposed struct {
	*Process
	Endpoints
}

// AwaitExposed waits until a process of `expose -o json` is ready.
func AwaitExposed(process *Process) *Exposed {
	process.t.Helper()
	exposed := &Exposed{Process: process}
	exposed.Endpoints = exposed.parse(process.Stdout.WaitLines(1)[0])
	return exposed
}

// Latest returns the endpoints that were printed last.
func (e *Exposed) Latest() Endpoints {
	e.t.Helper()
	lines := e.Stdout.Lines()
	return e.parse(lines[len(lines)-1])
}

// AwaitBroker waits until the latest endpoints list a node with the given readiness, and returns its endpoint.
func (e *Exposed) AwaitBroker(id int32, ready bool) (broker Endpoint) {
	e.t.Helper()
	Eventually(e.t, func() error {
		latest := e.Latest()
		if broker = latest.Broker(id); broker.Address == "" || broker.Ready != ready {
			return fmt.Errorf("node %d is not listed with ready=%t in %+v", id, ready, latest)
		}
		return nil
	})
	return broker
}

func (e *Exposed) parse(line string) (endpoints Endpoints) {
	e.t.Helper()
	if err := json.Unmarshal([]byte(line), &endpoints); err != nil {
		e.t.Fatalf("expose printed %q: %v", line, err)
	}
	return endpoints
}
