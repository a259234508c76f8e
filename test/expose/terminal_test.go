package expose

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"kubectl-kafka/test/harness"
)

// inTerminal puts the command in the foreground of a terminal, and returns its keyboard.
func inTerminal(t *testing.T, command *harness.Command) (keyboard *os.File) {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	harness.NoError(t, err)
	t.Cleanup(func() {
		terminal.Close()
		keyboard.Close()
	})
	command.Stdin, command.Terminal = terminal, true
	return keyboard
}

func TestCtrlCInATerminalReachesTheCommandOnce(t *testing.T) {
	t.Parallel()
	const script = `trap 'echo interrupted' INT; trap 'echo terminated; exit 3' TERM
		read line; echo "read $line"; while :; do sleep 0.02; done`
	command := exposeCommand(startCluster(t), "--", "sh", "-c", script)
	keyboard := inTerminal(t, &command)
	process := harness.Start(t, command)
	_, err := keyboard.WriteString("typed\n")
	harness.NoError(t, err)
	process.Stdout.WaitFor("read typed")

	_, err = keyboard.WriteString("\x03")
	harness.NoError(t, err)
	process.Stdout.WaitFor("interrupted")
	process.Signal(syscall.SIGTERM) // passed on after any second SIGINT would be

	if status, out := process.Wait(), process.Stdout.String(); status != 3 || out != "read typed\ninterrupted\nterminated\n" {
		t.Errorf("the status is %d, and the command printed %q", status, out)
	}
}

func TestWhatTheCommandLeavesRunningIsStopped(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"asleep":          `sleep 90 >/dev/null 2>&1 & echo $!`,
		"deaf to SIGTERM": `trap '' TERM; sleep 90 >/dev/null 2>&1 & echo $!`,
		// A process shows no environment while it starts a program.
		"starting programs": `again='exec sh -c "$0" "$0"'; for i in $(seq 16); do sh -c "$again" "$again" >/dev/null 2>&1 & echo $!; done`,
	} {
		for _, terminal := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", terminal=", terminal), func(t *testing.T) {
				t.Parallel()
				// Under a user's shell the terminal outlives expose, so no SIGHUP helps out.
				command := exposeCommand(startCluster(t), "--", "sh", "-c", "trap '' HUP; "+script)
				if terminal {
					inTerminal(t, &command)
				}
				for line := range strings.SplitSeq(strings.TrimSpace(harness.Run(t, command).Stdout), "\n") {
					pid, err := strconv.Atoi(line)
					harness.NoError(t, err)
					defer awaitEnd(t, pid)
				}
			})
		}
	}
}

// awaitEnd kills a process that stays, after failing the test.
func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	harness.NoError(t, err)
	defer func() { _ = process.Kill() }()
	if t.Failed() {
		return
	}
	harness.Eventually(t, func() error {
		if state := harness.ProcessField(pid, "stat"); state != "" && !strings.HasPrefix(state, "Z") {
			return fmt.Errorf("process %d is still there, in state %s", pid, state)
		}
		return nil
	})
}
