package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func (r release) vet() error {
	m, err := r.readManifest()
	if err != nil {
		return err
	}
	for _, p := range m.Spec.Platforms {
		fmt.Fprintln(os.Stderr, "checking", p)
		if _, err := r.compile(p); err != nil {
			return err
		}
		if err := runGo(p, "vet", "./..."); err != nil {
			return err
		}
	}
	return nil
}

func compile(p platform, ldflags string) ([]byte, error) {
	folder, err := os.MkdirTemp("", program)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	binary := filepath.Join(folder, p.Bin)
	if err := runGo(p, "build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", binary, "./cmd/"+program); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// runGo pins the settings by which two machines would otherwise build different bytes.
func runGo(p platform, args ...string) error {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+p.OS(), "GOARCH="+p.Arch(), "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("go %s for %s: %w", args[0], p, err)
	}
	return nil
}
