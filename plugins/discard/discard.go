// Package discard is the transform that lets nothing through.
package discard

import (
	"context"

	"kubectl-kafka/pkg/plugin"
)

// Transform drops every message.
type Transform struct{}

// Name implements plugin.Transform.
func (Transform) Name() string { return "discard" }

// Apply implements plugin.Transform.
func (Transform) Apply(_ context.Context, message *plugin.Message, _ *plugin.Connection) error {
	message.Discard = true
	return nil
}
