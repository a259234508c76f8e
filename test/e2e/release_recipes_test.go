//go:build e2e

package e2e

import (
	"testing"

	"kubectl-kafka/test/manual"
)

// The recipes use the default ports and a topic's fixed name, so this test runs alone.
func TestReadmeRecipes(t *testing.T) {
	cluster.CreateTopic(t, "orders", 3, 3, nil)
	manual.Reader{Env: cluster.Plugin(t).Env, Start: cluster.Start}.FollowRecipes(t)
}
