//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"kubectl-kafka/test/harness"
)

// imageHost is a loopback address that a server reaches only by listening on all interfaces.
const imageHost = "127.0.0.2:7080"

func TestImage(t *testing.T) {
	t.Parallel()
	built := buildImage(t, "VERSION=v0.2.0")
	if built.port != "7080" || built.user == "" || strings.HasPrefix(built.user, "0") || strings.HasPrefix(built.user, "root") {
		t.Fatalf("the image exposes %q as the user %q", built.port, built.user)
	}
	broker := "KUBECTL_KAFKA_BROKER=" + cluster.Direct()
	start := func(t *testing.T, env ...string) {
		server := cluster.Start(t, built.container(env...))
		server.Stderr.WaitFor("Serving", ":7080")
		t.Cleanup(func() {
			if status := server.Interrupt(); status != 0 {
				t.Errorf("the server exited with %d", status)
			}
		})
	}

	t.Run("needs a token or the opt-out", func(t *testing.T) {
		mustRefuse(t, built.container(broker), "KUBECTL_KAFKA_SERVE_TOKEN", "KUBECTL_KAFKA_ALLOW_UNAUTHENTICATED")
	})
	t.Run("with a token", func(t *testing.T) {
		start(t, broker, "KUBECTL_KAFKA_SERVE_TOKEN=sesame")
		imageMustAnswer(t, "/api/topics", http.StatusUnauthorized)
		imageMustEcho(t, "&access_token=sesame")
	})
	t.Run("as the Kubernetes example runs it", func(t *testing.T) {
		kubectl := func(args ...string) string {
			return cluster.Output(t, cluster.Command("kubectl", append(args, "-f", "../../docs/examples/kubernetes.yaml")...))
		}
		harness.WantText(t, kubectl("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors"), "secret/", "deployment.apps/", "service/")
		field := func(path string) string {
			return kubectl("create", "--dry-run=client", "-o", "jsonpath={.spec.template.spec.containers[0]"+path+"}")
		}
		tokenFile := field(`.env[?(@.name=="KUBECTL_KAFKA_SERVE_TOKEN_FILE")].value`)
		harness.WantText(t, tokenFile, field(".volumeMounts[0].mountPath")+"/token")
		harness.WantText(t, field(".ports[0].containerPort"), built.port)

		mustRefuse(t, built.container(broker, "KUBECTL_KAFKA_SERVE_TOKEN_FILE="+built.mount(t, tokenFile, "")), "is empty")
		start(t, broker, "KUBECTL_KAFKA_SERVE_TOKEN_FILE="+built.mount(t, tokenFile, "sesame"))
		imageMustAnswer(t, field(".livenessProbe.httpGet.path"), http.StatusOK)
		imageMustAnswer(t, field(".readinessProbe.httpGet.path"), http.StatusOK)
		imageMustAnswer(t, "/api/topics?access_token=sesame", http.StatusOK)
	})
	t.Run("with the opt-out and mounted properties", func(t *testing.T) {
		built.mount(t, "conf/producer.properties", "bootstrap.servers="+cluster.Direct()+"\n")
		start(t, "KUBECTL_KAFKA_ALLOW_UNAUTHENTICATED=true")
		imageMustEcho(t, "")
	})
}

func imageMustAnswer(t *testing.T, path string, status int) {
	t.Helper()
	harness.Eventually(t, func() error {
		response, err := http.Get("http://" + imageHost + path)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != status {
			return fmt.Errorf("%s answered %s, want %d", path, response.Status, status)
		}
		return nil
	})
}

// imageMustEcho sends a message through Kafka and back on kafka-websocket's route.
func imageMustEcho(t *testing.T, query string) {
	t.Helper()
	ctx, topic := harness.Context(t), cluster.Topic(t, 1)
	socket, _, err := websocket.Dial(ctx, "ws://"+imageHost+"/v2/broker/?topics="+topic+query, nil) //nolint:bodyclose // Dial closes it
	harness.NoError(t, err)
	defer socket.CloseNow()
	frame := fmt.Sprintf(`{"topic":%q,"message":"hello"}`, topic)
	harness.NoError(t, socket.Write(ctx, websocket.MessageText, []byte(frame)))
	_, echoed, err := socket.Read(ctx)
	harness.NoError(t, err)
	if string(echoed) != frame {
		t.Errorf("got %s, want %s", echoed, frame)
	}
}
