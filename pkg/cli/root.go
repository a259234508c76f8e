package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs with an oidc auth-provider
)

func newRootCommand(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-kafka",
		Short: "Reach a Strimzi Kafka cluster from your own machine",
		Example: `  # Give local clients the whole cluster on 127.0.0.1:50000
  kubectl kafka expose my-cluster

  # Show a topic's last records and follow it
  kubectl kafka snoop orders

  # Browse records in a web page, and offer them over REST and WebSocket
  kubectl kafka serve`,
		Annotations:      map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl kafka"},
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { app.startLogging() },
	}
	root.SetIn(app.In)
	root.SetOut(app.Out)
	root.SetErr(app.ErrOut)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	app.kube.AddFlags(root.PersistentFlags())
	root.PersistentFlags().CountVarP(&app.verbosity, "verbose", "v", "Log more: -v for each request, -vv for its content too")

	root.AddCommand(
		newExposeCommand(app),
		newSnoopCommand(app),
		newProduceCommand(app),
		newTopicsCommand(app),
		newGroupsCommand(app),
		newServeCommand(app),
		newClustersCommand(app),
		newDoctorCommand(app),
		newVersionCommand(app),
	)
	addCompletion(app, root)
	return root
}
