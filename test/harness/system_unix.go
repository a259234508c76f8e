//go:build unix

package harness

import (
	"fmt"
	"os"
	"syscall"
)

// The signals that freeze a process and let it go on.
const (
	Freeze = syscall.SIGSTOP
	Thaw   = syscall.SIGCONT
)

// Detached puts a process and its children in a group of their own, out of reach of the Ctrl+C that ends the tests.
// With terminal, its stdin becomes its controlling terminal.
func Detached(terminal bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
}

// SignalGroup signals a Detached process and its children.
func SignalGroup(pid int, signal syscall.Signal) error { return syscall.Kill(-pid, signal) }

func lockDirectory(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// A file that the test opened itself would join the cache key, which each build would then change.
	descriptor, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", dir, err)
	}
	lock := os.NewFile(uintptr(descriptor), dir)
	if err := syscall.Flock(descriptor, syscall.LOCK_EX); err != nil {
		lock.Close()
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return lock, nil
}
