//go:build linux

package child

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// stopWithParent covers our being killed outright.
func stopWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }

// stopInOurGroup tells the command's descendants from our neighbours by the variable that they inherited.
func stopInOurGroup() {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if group, _ := syscall.Getpgid(pid); err != nil || group != syscall.Getpgrp() {
			continue
		}
		if environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(environment, []byte(marker()+"\x00")) {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	}
}
