package cli

import (
	"context"

	"github.com/spf13/cobra"

	"kubectl-kafka/pkg/internal/topic"
)

func newGroupsCommand(app *app) *cobra.Command {
	return listing[topic.Group]{
		plural: "groups",
		fetch: func(ctx context.Context, c *topic.Client, names []string) ([]topic.Group, error) {
			return c.Groups(ctx, names...)
		},
		name:    func(g topic.Group) string { return g.Name },
		list:    groupRows,
		details: groupDetails,
	}.command(app, &cobra.Command{
		Use:     "groups [GROUP]",
		Aliases: []string{"group"},
		Short:   "List consumer groups with their members and lag",
		Example: `  # List the groups
  kubectl kafka groups

  # Show one group's members, and its lag in each partition
  kubectl kafka groups billing

  # Print only its total lag
  kubectl kafka groups billing -o json | jq .lag`,
	})
}

func groupRows(groups []topic.Group) rows {
	table := rows{{"NAME", "STATE", "MEMBERS", "PARTITIONS", "LAG"}}
	for _, g := range groups {
		table = append(table, []any{g.Name, g.State, len(g.Members), len(g.Offsets), g.Lag})
	}
	return table
}

func groupDetails(g topic.Group) []rows {
	offsets := rows{{"TOPIC", "PARTITION", "COMMITTED", "END", "LAG", "MEMBER"}}
	for _, o := range g.Offsets {
		lag := o.Lag
		if o.Committed < 0 || o.EndOffset < 0 {
			lag = -1
		}
		offsets = append(offsets, []any{o.Topic, o.Partition, known(o.Committed), known(o.EndOffset), known(lag), o.Member})
	}
	members := rows{{"MEMBER", "CLIENT-ID", "HOST"}}
	for _, m := range g.Members {
		members = append(members, []any{m.ID, m.ClientID, m.Host})
	}
	return []rows{groupRows([]topic.Group{g}), offsets, members}
}
