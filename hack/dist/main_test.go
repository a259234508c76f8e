package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

// newRelease has each platform's name stand in for its binary. `make e2e` builds real ones.
func newRelease(t *testing.T) release {
	return release{
		root: "../..", folder: t.TempDir(), version: "v1.2.3", baseURL: "https://example.com/v1.2.3/",
		compile: func(p platform) ([]byte, error) { return []byte(p.String()), nil },
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	check(t, err)
	files := map[string]string{}
	for _, e := range entries {
		content, err := os.ReadFile(filepath.Join(folder, e.Name()))
		check(t, err)
		files[e.Name()] = string(content)
	}
	return files
}

// unpack maps "MODE YEAR NAME" to each file's content.
func unpack(t *testing.T, name, archive string) map[string]string {
	t.Helper()
	files := map[string]string{}
	add := func(path string, info os.FileInfo, r io.Reader) {
		content, err := io.ReadAll(r)
		check(t, err)
		files[fmt.Sprintf("%o %d %s", info.Mode(), info.ModTime().UTC().Year(), path)] = string(content)
	}
	if strings.HasSuffix(name, ".zip") {
		reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
		check(t, err)
		for _, file := range reader.File {
			r, err := file.Open()
			check(t, err)
			add(file.Name, file.FileInfo(), r)
		}
		return files
	}
	plain, err := gzip.NewReader(bytes.NewBufferString(archive))
	check(t, err)
	for reader := tar.NewReader(plain); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		check(t, err)
		add(header.Name, header.FileInfo(), reader)
	}
}

func TestEveryPlatformGetsAnArchiveAndItsChecksum(t *testing.T) {
	r := newRelease(t)
	check(t, r.write())
	files := filesIn(t, r.folder)
	license, err := os.ReadFile("../../LICENSE")
	check(t, err)
	var m manifest
	check(t, yaml.UnmarshalStrict([]byte(files["kafka.yaml"]), &m))
	if len(m.Spec.Platforms) != 6 || len(files) != 9 || m.Spec.Version != "v1.2.3" || strings.Contains(files["kafka.yaml"], "${") {
		t.Fatalf("%d files, and the manifest:\n%s", len(files), files["kafka.yaml"])
	}
	for i, target := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"} {
		windows := strings.HasPrefix(target, "windows")
		binary, extension := "kubectl-kafka", ".tar.gz"
		if windows {
			binary, extension = "kubectl-kafka.exe", ".zip"
		}
		name := "kubectl-kafka_v1.2.3_" + strings.ReplaceAll(target, "/", "_") + extension
		want := map[string]string{"755 2000 " + binary: target, "644 2000 LICENSE": string(license)}
		if diff := cmp.Diff(want, unpack(t, name, files[name])); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		address, sum := "https://example.com/v1.2.3/"+name, fmt.Sprintf("%x", sha256.Sum256([]byte(files[name])))
		if p := m.Spec.Platforms[i]; p.String() != target || p.URI != address || p.SHA256 != sum || p.Bin != binary {
			t.Errorf("the manifest has %s %s %s %s for %s", p, p.URI, p.SHA256, p.Bin, name)
		}
		if !strings.Contains(files["checksums.txt"], sum+"  "+name+"\n") {
			t.Errorf("checksums.txt lacks %s", name)
		}
		if strings.Contains(files["kubectl-kafka.rb"], fmt.Sprintf("url %q\n      sha256 %q", address, sum)) == windows {
			t.Errorf("the formula is wrong about %s:\n%s", name, files["kubectl-kafka.rb"])
		}
	}
}

func TestANewReleaseReplacesOnlyTheOldOne(t *testing.T) {
	r := newRelease(t)
	check(t, r.write())
	check(t, os.WriteFile(filepath.Join(r.folder, "notes.md"), []byte("mine"), 0o644))
	r.version, r.platforms, r.homepage = "v1.3.0-rc.1", []string{"darwin/arm64"}, "https://example.com/home"
	check(t, r.write())
	files := filesIn(t, r.folder)
	if len(files) != 5 || files["notes.md"] != "mine" || files["kubectl-kafka_v1.3.0-rc.1_darwin_arm64.tar.gz"] == "" {
		t.Errorf("the folder has %d files, and these checksums:\n%s", len(files), files["checksums.txt"])
	}
	for _, name := range []string{"kafka.yaml", "kubectl-kafka.rb"} {
		if !strings.Contains(files[name], r.homepage) || strings.Contains(files[name], "linux") {
			t.Errorf("%s:\n%s", name, files[name])
		}
	}
}

func TestAFailureNamesItsCauseAndKeepsTheLastRelease(t *testing.T) {
	good := newRelease(t)
	check(t, good.write())
	before := filesIn(t, good.folder)
	for cause, spoil := range map[string]func(*release){
		"VERSION":   func(r *release) { r.version = "1.2.3" },
		"BASE_URL":  func(r *release) { r.baseURL = "example.com/releases" },
		"HOMEPAGE":  func(r *release) { r.homepage = "https://example.com/#{x}" },
		"PLATFORMS": func(r *release) { r.platforms = []string{"linux/x86_64"} },
		"compiler":  func(r *release) { r.compile = func(platform) ([]byte, error) { return nil, errors.New("compiler") } },
	} {
		bad := good
		spoil(&bad)
		if err := bad.write(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
		if !cmp.Equal(before, filesIn(t, good.folder)) {
			t.Errorf("%s: the folder changed", cause)
		}
	}
}
