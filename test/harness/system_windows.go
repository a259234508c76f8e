package harness

import (
	"errors"
	"os"
	"syscall"
)

// The tests of the built binary need Unix. With this file the module still compiles on Windows, where they fail and say so.
var errNeedsUnix = errors.New("the tests of the built binary need Unix")

// Windows has no signals that freeze a process.
const (
	Freeze = syscall.Signal(-1)
	Thaw   = syscall.Signal(-1)
)

// Detached has no effect on Windows.
func Detached(bool) *syscall.SysProcAttr { return nil }

// SignalGroup fails on Windows.
func SignalGroup(int, syscall.Signal) error { return errNeedsUnix }

func lockDirectory(string) (*os.File, error) { return nil, errNeedsUnix }
