// Package timestamp is an example of a transform written in Go: it stamps JSON objects with the time they passed.
package timestamp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"kubectl-kafka/pkg/plugin"
)

// Transform adds a "timestamp" member to each message that is a JSON object without one. Other messages pass unchanged.
type Transform struct{}

// Name implements plugin.Transform.
func (Transform) Name() string { return "timestamp" }

// Apply implements plugin.Transform.
func (Transform) Apply(_ context.Context, message *plugin.Message, _ *plugin.Connection) error {
	var members map[string]json.RawMessage
	isObject := json.Unmarshal(message.Value, &members) == nil && members != nil
	if !isObject || members["timestamp"] != nil {
		return nil
	}
	// Appending to the text keeps the sender's member order and digits.
	stamped := bytes.TrimSuffix(bytes.TrimSpace(message.Value), []byte("}"))
	if len(members) > 0 {
		stamped = append(stamped, ',')
	}
	message.Value = fmt.Appendf(stamped, `"timestamp":%q}`, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	return nil
}
