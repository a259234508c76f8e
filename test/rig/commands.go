package rig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
)

// Command returns a command line with the rig's kubeconfig. The program may be any that hack/install.sh installs:
// kubectl, kcat, jq, node (with kafkajs and ws), or one of Kafka's tools, such as kafka-topics.
func (r *Rig) Command(program string, args ...string) harness.Command {
	return harness.Command{Path: program, Args: args, Env: []string{
		"KUBECONFIG=" + r.Kubeconfig,
		"NODE_PATH=" + filepath.Join(toolsDir(), "node_modules"),
	}}
}

// Plugin returns the command line `kubectl kafka ARGS`, with this checkout's build as the plugin.
func (r *Rig) Plugin(t testing.TB, args ...string) harness.Command {
	t.Helper()
	binary := harness.Binary(t)
	r.linkPlugin.Do(func() { harness.NoError(t, os.Symlink(binary, filepath.Join(r.host.dir, "kubectl-kafka"))) })
	return r.Command("kubectl", append([]string{"kafka"}, args...)...)
}

// Start is harness.Start for a process that also ends if the test run is killed.
func (r *Rig) Start(t testing.TB, command harness.Command) *harness.Process {
	t.Helper()
	release := func() {}
	t.Cleanup(func() { release() }) // registered first, so that it runs after the harness has ended the process
	process := harness.Start(t, command)
	release = r.host.adopt(process.Pid())
	return process
}

// Run is harness.Run, with the same guarantee as Start.
func (r *Rig) Run(t testing.TB, command harness.Command) harness.Result {
	t.Helper()
	process := harness.Start(t, command)
	defer r.host.adopt(process.Pid())()
	code := process.Wait()
	return harness.Result{Stdout: process.Stdout.String(), Stderr: process.Stderr.String(), ExitCode: code}
}

// Output runs a command that must succeed, and returns its stdout.
func (r *Rig) Output(t testing.TB, command harness.Command) string {
	t.Helper()
	result := r.Run(t, command)
	if result.ExitCode != 0 {
		t.Fatalf("%s %s exited with %d; its stdout:\n%s", command.Path, strings.Join(command.Args, " "), result.ExitCode, result.Stdout)
	}
	return result.Stdout
}

// Expose runs `kubectl kafka expose ARGS` on free ports, and waits until it is ready.
func (r *Rig) Expose(t testing.TB, args ...string) *harness.Exposed {
	t.Helper()
	return harness.AwaitExposed(r.Start(t, r.Plugin(t, append([]string{"expose", "-p", "0", "-o", "json"}, args...)...)))
}
