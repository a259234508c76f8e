//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
)

// image is what a Dockerfile describes, built without a container engine: each stage is a folder, and this machine
// stands in for the golang image.
type image struct {
	root, workdir, user, port string
	env, entrypoint, command  []string
}

func (i *image) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Join(i.root, name)
	}
	return filepath.Join(i.root, i.workdir, name)
}

func buildImage(t *testing.T, arguments ...string) *image {
	context, err := filepath.Abs("../..")
	harness.NoError(t, err)
	dockerfile, err := os.ReadFile(filepath.Join(context, "Dockerfile"))
	harness.NoError(t, err)
	builder := newNewcomer(t, append(arguments, "TARGETOS="+runtime.GOOS, "TARGETARCH="+runtime.GOARCH)...)
	var current *image
	stages := map[string]*image{}
	for line := range strings.Lines(string(dockerfile)) {
		instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		words := strings.Fields(rest)
		switch instruction {
		case "", "#", "ARG":
		case "FROM":
			current = &image{root: t.TempDir()}
			stages[words[len(words)-1]] = current
			if words[0] != "scratch" {
				goVersion := builder.run(t, `sed -n 's/^go //p' "$1/go.mod"`, context)
				harness.WantText(t, rest, "golang:"+strings.TrimSpace(goVersion)+" ")
				builder.run(t, `mkdir -p "$1/etc/ssl/certs"; cp /etc/ssl/certs/ca-certificates.crt "$1/etc/ssl/certs"`, current.root)
			}
		case "WORKDIR":
			current.workdir = rest
			harness.NoError(t, os.MkdirAll(current.path("."), 0o755))
		case "COPY":
			from, target := context, words[len(words)-1]
			if stage, ok := strings.CutPrefix(words[0], "--from="); ok {
				from, words = stages[stage].root, words[1:]
			}
			if strings.HasSuffix(target, "/") {
				harness.NoError(t, os.MkdirAll(current.path(target), 0o755))
			}
			for _, source := range words[:len(words)-1] {
				builder.run(t, `cp -R "$1" "$2"`, filepath.Join(from, source), current.path(target))
			}
		case "RUN":
			// go mod download only fills a layer's cache; the build fetches what it lacks.
			if rest != "go mod download" {
				builder.run(t, `cd "$1"; sh -c "$2"`, current.path("."), rest)
			}
		case "ENV":
			current.env = append(current.env, words...)
		case "USER":
			current.user = rest
		case "EXPOSE":
			current.port = rest
		case "ENTRYPOINT":
			harness.NoError(t, json.Unmarshal([]byte(rest), &current.entrypoint))
		case "CMD":
			harness.NoError(t, json.Unmarshal([]byte(rest), &current.command))
		default:
			t.Fatalf("this test cannot follow %q", line)
		}
	}
	return current
}

// container is the image's default command. Root can also confine it to the image's files and user.
func (i *image) container(env ...string) harness.Command {
	words := slices.Concat(i.entrypoint, i.command)
	command := harness.Command{Path: i.path(words[0]), Args: words[1:], Dir: i.path("."), Env: slices.Concat(i.env, env)}
	if os.Geteuid() == 0 {
		user, group, _ := strings.Cut(i.user, ":")
		command.Path = "unshare"
		command.Args = append([]string{"--root", i.root, "--wd", i.workdir, "--setuid", user, "--setgid", group}, words...)
	}
	return command
}

// mount puts a file into the image, and returns the path by which a container finds it.
func (i *image) mount(t *testing.T, path, content string) string {
	harness.NoError(t, os.MkdirAll(filepath.Dir(i.path(path)), 0o755))
	harness.NoError(t, os.WriteFile(i.path(path), []byte(content), 0o644))
	if os.Geteuid() == 0 {
		return path
	}
	return i.path(path)
}
