package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"kubectl-kafka/test/harness"
)

// A server must get its ports back after a restart, so they lie below those that the system hands out by itself, and
// below the harness's.
const (
	firstPort    = 12000
	portsPerHost = 250
	portBlocks   = 32
)

// reaperScript reads "+ GROUP" and "- GROUP" lines. Its input ends when the test process does, however that happens;
// then it kills the process groups that are left and removes the folder.
const reaperScript = `
groups=$(awk '$1 == "+" { live[$2] } $1 == "-" { delete live[$2] } END { for (id in live) print "-" id }')
[ -z "$groups" ] || kill -s KILL -- $groups
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

// host is what a rig holds of this machine: a folder, a block of ports, and processes.
type host struct {
	dir       string
	portClaim net.Listener
	lastPort  atomic.Int32
	reaper    *exec.Cmd
	toReaper  io.WriteCloser
}

func newHost() (h *host, err error) {
	h = &host{}
	if err := h.claimPorts(); err != nil {
		return nil, err
	}
	if h.dir, err = os.MkdirTemp("", "kubectl-kafka-rig-"); err != nil {
		return nil, err
	}
	h.reaper = exec.Command("sh", "-c", reaperScript, "reaper", h.dir)
	h.reaper.SysProcAttr = harness.Detached(false)
	if h.toReaper, err = h.reaper.StdinPipe(); err != nil {
		return nil, err
	}
	return h, h.reaper.Start()
}

// claimPorts holds the first port of a block, which keeps other rigs off the rest.
func (h *host) claimPorts() (err error) {
	for _, block := range rand.Perm(portBlocks) {
		port := firstPort + block*portsPerHost
		if h.portClaim, err = net.Listen("tcp", loopback(port)); err == nil {
			h.lastPort.Store(int32(port))
			return nil
		}
	}
	return fmt.Errorf("every block of ports is taken: %w", err)
}

func (h *host) nextPort() int {
	for {
		port := int(h.lastPort.Add(1))
		if probe, err := net.Listen("tcp", loopback(port)); err == nil {
			probe.Close()
			return port
		}
	}
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// adopt has a process group killed if this process ends before calling release.
func (h *host) adopt(group int) (release func()) {
	fmt.Fprintln(h.toReaper, "+", group)
	return func() { fmt.Fprintln(h.toReaper, "-", group) }
}

func (h *host) close() {
	h.toReaper.Close()
	_ = h.reaper.Wait() // nothing more can be done about what it left
	h.portClaim.Close()
}

// writeFiles writes each named content into dir.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// server is a process that runs until it is stopped.
type server struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// serve starts cmd, and appends what it prints to the file at logPath.
func (h *host) serve(cmd *exec.Cmd, logPath string) (*server, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = harness.Detached(false)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &server{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	release := h.adopt(cmd.Process.Pid)
	go func() {
		defer close(s.exited)
		defer release()
		_ = cmd.Wait() // await reports an early exit
	}()
	return s, nil
}

// await calls check until it passes. If the server exits or ctx ends first, the error holds the end of its log.
func (s *server) await(ctx context.Context, check func(context.Context) error) error {
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-s.exited:
			return s.failure(errors.New(s.cmd.ProcessState.String()))
		case <-ctx.Done():
			return s.failure(err)
		}
	}
}

func (s *server) failure(cause error) error {
	const shown = 4 << 10
	log, _ := os.ReadFile(s.logPath) // the cause is worth reporting without it
	return fmt.Errorf("%s: %w; its log ends:\n%s", s.cmd.Args[0], cause, log[max(0, len(log)-shown):])
}

// stop sends a signal and waits for the server to exit. One that takes too long is killed.
func (s *server) stop(signal syscall.Signal) {
	if s == nil {
		return
	}
	_ = s.cmd.Process.Signal(signal) // fails only if it has exited already
	select {
	case <-s.exited:
	case <-time.After(time.Minute):
		s.stop(syscall.SIGKILL)
	}
}
