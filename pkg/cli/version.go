package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

// version is stamped in by the linker.
var version = "dev"

func newVersionCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Example: `  # Show the version, for a bug report
  kubectl kafka version`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(app.Out, "kubectl-kafka version: %s\nGo version: %s\n", version, runtime.Version())
			return err
		},
	}
}
