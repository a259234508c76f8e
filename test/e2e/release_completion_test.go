//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"kubectl-kafka/test/harness"
)

// mustCompleteInEveryShell completes a cluster's name, which only the API server knows, through kubectl and without it.
func (n newcomer) mustCompleteInEveryShell(t *testing.T) {
	harness.WantText(t, n.run(t, `kubectl __complete kafka topics -n kube-s`), "kube-system\n:4")

	zsh, err := exec.LookPath("zsh")
	harness.NoError(t, err)
	zsh, err = filepath.EvalSymlinks(zsh)
	harness.NoError(t, err)
	// hack/install.sh puts all of these in one folder. PowerShell's launcher does not run through a link.
	bashCompletion := filepath.Join(zsh, "../../share/bash-completion/bash_completion")
	pwsh := filepath.Join(zsh, "../pwsh")

	for _, program := range []string{"kubectl kafka", "kubectl-kafka"} {
		script, line := strings.Fields(program)[0]+" completion ", program+" doctor my-"
		for shell, complete := range map[string]func(*testing.T) string{
			"bash": func(t *testing.T) string {
				return n.pressTab(t, fmt.Sprintf("source %s; source <(%sbash)", bashCompletion, script), line, "bash", "--norc")
			},
			"zsh": func(t *testing.T) string {
				return n.pressTab(t, fmt.Sprintf("autoload -U compinit; compinit -u; source <(%szsh)", script), line, zsh, "-f")
			},
			"fish": func(t *testing.T) string {
				return n.run(t, `fish --no-config -c "$1"`, fmt.Sprintf("%sfish | source; complete -C '%s'", script, line))
			},
			"powershell": func(t *testing.T) string {
				return n.run(t, `POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off "$1" -NoProfile -Command "$2"`, pwsh, fmt.Sprintf(
					"%spowershell | Out-String | Invoke-Expression; (TabExpansion2 '%s' %d).CompletionMatches.CompletionText", script, line, len(line)))
			},
		} {
			t.Run(shell+" "+program, func(t *testing.T) { harness.WantText(t, complete(t), "my-cluster") })
		}
	}
}

// pressTab types a line and Tab into an interactive shell, and returns the line as it was completed.
func (n newcomer) pressTab(t *testing.T, setup, line string, shell ...string) string {
	command := exec.CommandContext(t.Context(), shell[0], shell[1:]...)
	command.Dir, command.Env = n.home, append([]string{"TERM=xterm"}, n.env...)
	terminal, err := pty.Start(command)
	harness.NoError(t, err)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(io.Discard, terminal) // until the shell ends
	}()
	defer func() {
		_ = command.Process.Kill() // it may have ended
		_ = command.Wait()
		terminal.Close()
		<-drained
	}()

	// Ctrl+A goes to the start of the line, where echo turns the command into text.
	result := filepath.Join(t.TempDir(), "line")
	_, err = fmt.Fprintf(terminal, "%s\n%s\t\x01echo >%s \n", setup, line, result)
	harness.NoError(t, err)
	var completed []byte
	harness.Eventually(t, func() error {
		if completed, err = os.ReadFile(result); err == nil && len(completed) == 0 {
			return io.ErrUnexpectedEOF
		}
		return err
	})
	return string(completed)
}
