//go:build e2e

package e2e

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
)

// newcomer has a home folder of their own, with kubectl and Krew on the PATH but not the plugin.
type newcomer struct {
	home string
	env  []string
}

func newNewcomer(t *testing.T, env ...string) newcomer {
	home := t.TempDir()
	folders := []string{filepath.Join(home, ".krew", "bin"), filepath.Join(home, ".local", "bin")}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if _, err := os.Lstat(filepath.Join(folder, "kubectl-kafka")); err != nil && !strings.HasPrefix(folder, filepath.Dir(cluster.Kubeconfig)) {
			folders = append(folders, folder)
		}
	}
	// Go keeps its caches, so that a build only links.
	goSettings := []string{"GOCACHE", "GOMODCACHE", "GOENV", "GOPROXY"}
	values, err := exec.Command("go", append([]string{"env"}, goSettings...)...).Output()
	harness.NoError(t, err)
	for i, value := range strings.Split(strings.TrimSpace(string(values)), "\n") {
		env = append(env, goSettings[i]+"="+value)
	}
	return newcomer{home, append(env,
		"HOME="+home, "PATH="+strings.Join(folders, ":"), "KUBECONFIG="+cluster.Kubeconfig, "KREW_NO_UPGRADE_CHECK=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	)}
}

// run runs a script in the home folder, with $1... set, and returns all that it prints. A build may take minutes.
func (n newcomer) run(t *testing.T, script string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
	command.Dir, command.Env = n.home, n.env
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// publishCheckout commits the working tree to a new repository without tags, and returns its URL.
func publishCheckout(t *testing.T) string {
	root, err := filepath.Abs("../..")
	harness.NoError(t, err)
	owner := newNewcomer(t)
	owner.run(t, `git init -q --bare repository; export GIT_DIR=$PWD/repository GIT_WORK_TREE=$1; cd "$1"; git add -A; git commit -qm Source`, root)
	return "file://" + filepath.Join(owner.home, "repository")
}

func (n newcomer) mustExposeAndSnoop(t *testing.T, version string) {
	t.Helper()
	harness.WantText(t, n.run(t, "kubectl kafka version"), "version: "+version+"\n")
	topic, values := seededTopic(t)
	sameValues(t, strings.Fields(n.run(t, `kubectl kafka snoop "$1" --no-follow -o value 2>snoop.log || cat snoop.log`, topic)), values)

	exposed := harness.AwaitExposed(cluster.Start(t, harness.Command{
		Path: "kubectl", Args: []string{"kafka", "expose", "-p", "0", "-o", "json"}, Dir: n.home, Env: n.env,
	}))
	client := cluster.Client(t, kgo.SeedBrokers(exposed.BootstrapServers), kgo.ConsumeTopics(topic))
	sameValues(t, pollValues(t, client, len(values)), values)
	client.Close()
	if status := exposed.Interrupt(); status != 0 {
		t.Errorf("expose exited with %d", status)
	}
}

func (n newcomer) mustLackThePlugin(t *testing.T) {
	t.Helper()
	harness.WantText(t, n.run(t, "! kubectl kafka version"), `unknown command "kafka"`)
}

// PLATFORMS widens the release that Krew validates beyond this machine's.
func TestInstalling(t *testing.T) {
	t.Parallel()
	repository := publishCheckout(t)
	host := runtime.GOOS + "/" + runtime.GOARCH

	releaser := newNewcomer(t, "PLATFORMS="+cmp.Or(os.Getenv("PLATFORMS"), host))
	dist := filepath.Join(releaser.home, "clone", "dist")
	downloads := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer downloads.Close()
	releaser.run(t, `git clone -q "$1" clone; git init -q index; mkdir index/plugins`, repository)
	release := func(t *testing.T) {
		releaser.run(t, `make -C clone dist BASE_URL="$1"
			cp clone/dist/kafka.yaml index/plugins; git -C index add -A; git -C index commit -qm Release
			cd clone/dist; sha256sum --check checksums.txt`, downloads.URL)
	}
	index := "KREW_DEFAULT_INDEX_URI=" + filepath.Join(releaser.home, "index")

	if !t.Run("from a Krew index", func(t *testing.T) {
		release(t)
		releaser.run(t, `validate-krew-manifest -manifest clone/dist/kafka.yaml`)

		user := newNewcomer(t, index)
		user.mustLackThePlugin(t)
		harness.WantText(t, user.run(t, "kubectl krew install kafka"), "kubectl kafka completion --help")
		harness.WantText(t, user.run(t, "kubectl kafka version"), "version: v0.0.0-dev\n")

		releaser.run(t, "git -C clone tag v0.1.0")
		release(t)
		user.run(t, "kubectl krew upgrade kafka")
		user.mustExposeAndSnoop(t, "v0.1.0")

		user.run(t, "kubectl krew uninstall kafka")
		user.mustLackThePlugin(t)
	}) {
		return
	}

	t.Run("from a clone through Krew", func(t *testing.T) {
		user := newNewcomer(t, index)
		user.run(t, `git clone -q "$1" clone; git -C clone tag v0.1.0
			kubectl krew install kafka
			make -C clone krew-install`, repository)
		// The same source gives the same bytes in another folder at another time.
		user.run(t, `cmp clone/bin/krew/*.tar.gz "$1"`, filepath.Join(dist, "kubectl-kafka_v0.1.0_"+strings.ReplaceAll(host, "/", "_")+".tar.gz"))
		harness.WantText(t, user.run(t, "cat .krew/receipts/kafka.yaml; rm -rf clone"), "name: detached")
		user.mustExposeAndSnoop(t, "v0.1.0")
	})

	t.Run("from a clone with make install", func(t *testing.T) {
		user := newNewcomer(t, "KUBECTL_KAFKA_COMPLETION_TIMEOUT=50s")
		user.run(t, `git clone -q "$1" clone; make -C clone install; rm -r clone/bin`, repository)
		user.mustExposeAndSnoop(t, "v0.0.0-dev")
		user.mustCompleteInEveryShell(t)
		user.run(t, "make -C clone uninstall")
		user.mustLackThePlugin(t)
	})
}
