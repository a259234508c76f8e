package serve

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
)

const (
	asOrder      = `{"schema":"shop.Order","message":{"item":"tea","qty":2}}`
	asStock      = `{"schema":"shop.Stock","message":{"sku":"tea","left":2}}`
	orderPayload = `{"payload":{"item":"tea","qty":2},"schema":"shop.Order"}`
	stockPayload = `{"payload":{"sku":"tea","left":2},"schema":"shop.Stock"}`
)

func (s *server) places(path string) (places []string) {
	s.t.Helper()
	for _, message := range parse[[]map[string]any](s.t, s.get(path).has(200).body) {
		places = append(places, fmt.Sprint(message["partition"], "@", message["offset"]))
	}
	return places
}

func TestKafkaSnoopListsTopicsAndMessages(t *testing.T) {
	cluster := newCluster(t)
	cluster.Produce(t, at(120, "refunds", 0, "k1", `{"item": "<tea>"}`), &kgo.Record{Topic: "refunds", Timestamp: at(0, "", 0, "", "").Timestamp})
	cluster.Produce(t, at(1, "orders", 0, "", "a"), at(3, "orders", 0, "", "b"), at(3, "orders", 0, "", "c"), at(3, "orders", 1, "", "d"), at(4, "orders", 2, "", "e"))
	s := serve(t, cluster)

	s.get("/api/topics").has(200, `{"name":"refunds","partitions":[{"index":0,"beginOffset":0,"endOffset":2,"inSyncReplicas":`,
		`"offlineReplicas":0}],"urls":{"get":"/api/topics/refunds","websocket":"/ws/topics/refunds"}}`)
	for _, path := range []string{"/api/topics/refunds", "/api/refunds"} {
		s.get(path).is(`[{"offset":0,"partition":"refunds-0","key":"k1","value":"{\"item\": \"<tea>\"}","timestamp":"2024-03-05T10:15:30.12"},` +
			`{"offset":1,"partition":"refunds-0","key":"","value":"","timestamp":"2024-03-05T10:15:30"}]`)
	}
	for query, want := range map[string][]string{
		"":                        {"orders-2@0", "orders-0@1", "orders-0@2", "orders-1@0", "orders-0@0"},
		"max=1&unknown=ignored":   {"orders-2@0", "orders-0@2", "orders-1@0"},
		"partition=0&minOffset=1": {"orders-0@1", "orders-0@2"},
		"minOffset=99":            nil,
		"partition=7":             nil,
		"partition=-1":            nil,
		"max=0":                   nil,
		"max=-1":                  nil,
	} {
		equal(t, s.places("/api/topics/orders?"+query), want)
	}
	s.get("/api/topics/ordres").is("[]")
	s.get("/api/v1/topics/ordres").has(404)
	s.get("/api/orders?max=many").has(400, `"parameter":"max"`)
	s.get("/api/orders?schema=shop.None").has(400, `"parameter":"schema"`)
	s.get("/api/v1").has(404)
	s.get("/api/deserialise").has(405)
	s.post("/api/topics/refunds", `{"value":"hello"}`).is(`{"results":[{"partition":0,"offset":2}]}`)
}

func TestKafkaSnoopSocketsStartFiveBackAndFollow(t *testing.T) {
	cluster := newCluster(t)
	for n := range 7 {
		cluster.Produce(t, at(n*250, "refunds", 0, "k", fmt.Sprint("v|", n)))
	}
	s := serve(t, cluster)
	first, floored := s.dial("/ws/refunds"), s.dial("/ws/topics/refunds?partition=0&minOffset=8")
	first.send("ignored")
	first.receives("2|refunds-0|k|v|2|2024-03-05T10:15:30.500Z", "3|refunds-0|k|v|3|2024-03-05T10:15:30.750Z", "4|refunds-0|k|v|4|2024-03-05T10:15:31Z")
	first.next()
	first.next()

	cluster.Produce(t, at(0, "refunds", 0, "", "seven"), at(0, "refunds", 0, "", "\xff"))
	first.receives("7|refunds-0||seven|2024-03-05T10:15:30Z")
	floored.receives("8|refunds-0||\ufffd|2024-03-05T10:15:30Z")
	s.refusesSocket(404, "/ws/ordres")
}

func TestKafkaSnoopRoutePicksTheShapeOfAvro(t *testing.T) {
	cluster := newCluster(t)
	cluster.Produce(t, at(0, "refunds", 0, "k1", teaOrder))
	s := serve(t, cluster, schemaDir)

	s.get("/api/refunds").has(200, `"key":"k1","value":{"payloads":[`+orderPayload+","+stockPayload+"]}")
	s.get("/api/refunds?schema=shop.Stock").has(200, `"key":"k1","value":{"payloads":[`+stockPayload+"]}")
	s.get("/api/topics/refunds").has(200, fmt.Sprintf(`"value":%q`, `{"schemas":[`+asOrder+","+asStock+"]}"))
	s.dial("/ws/refunds?schema=shop.Order").receives(`0|refunds-0|k1|{"schemas":[` + asOrder + `]}|2024-03-05T10:15:30Z`)
}

func TestDeserialiserRunsWithoutKafkaAndServesAnotherInstance(t *testing.T) {
	cluster := newCluster(t)
	cluster.Produce(t, at(0, "refunds", 0, "k1", teaOrder))
	alone := start(t, harness.Command{Args: []string{"serve", "-p", "0", "--deserialiser-only", schemaDir}})

	const fingerprint = "Ypqo4Uf/YvwS05RwrRXk9BE7y1hK4O2SAupi+6Akxu0="
	alone.get("/api/schemas").has(200, `{"name":"shop.Order","sha256FingerPrint":"`+fingerprint+`","aliases":[],"type":"RECORD",`+
		`"fields":["item[string]","qty[int]"],"contentUrl":"/api/schemas/shop.Order"}`, `"failedToParse":[{"name":"shop.Invoice","dependencies":["shop.Customer"]}]`)
	alone.get("/api/schemas/shop.Order").has(200, `"name":"qty"`)
	alone.get("/api/schemas/shop.None").has(404)
	alone.post("/json", teaOrder).is(`{"schemas":[` + asOrder + "," + asStock + "]}")
	for _, query := range []string{"schema=shop.Order", "schemaFingerPrint=" + fingerprint, "schemaFingerPrint=ZZkKDqAXwmA=&schemaFingerPrintAlgorithm=CRC-64-AVRO"} {
		alone.post("/json?"+query, teaOrder).is(`{"schemas":[` + asOrder + "]}")
	}
	alone.post("/json", teaOrder+"more").is(`{"schemas":[]}`)
	alone.post("/json?schema=shop.None", teaOrder).has(400)
	alone.post("/json?schema=shop.Order", "\x06t").has(400)
	alone.post("/json?schemaFingerPrint=AAAA", teaOrder).has(400)
	alone.post("/api/deserialise", `{"topic":"orders","partition":"0","key":"azE=","value":"BnRlYQQ="}`).
		is(`{"topic":"orders","partition":"0","key":"k1","value":{"payloads":[` + orderPayload + "," + stockPayload + "]}}")
	alone.post("/api/deserialise", `{"value":"not base64"}`).has(400)
	alone.get("/api/topics").has(404, "--deserialiser-only")
	alone.get("/readyz").has(200)

	chained := serve(t, cluster, "--deserialiser", alone.url+"/api/deserialise")
	chained.get("/api/refunds").has(200, `"key":"k1"`, `"value":{"payloads":[`+orderPayload+","+stockPayload+"]}")
	raw := serve(t, cluster, "--serialiser", alone.url+"/json?schema=shop.Order")
	message := parse[[]struct{ Key, Value string }](t, raw.get("/api/topics/refunds").has(200).body)[0]
	equal(t, message.Key, "k1")
	equal(t, message.Value, alone.post("/json?schema=shop.Order", teaOrder).body)
}

func TestACustomDeserialisersReplyReachesTheClientWhole(t *testing.T) {
	cluster := newCluster(t)
	cluster.Produce(t, at(0, "refunds", 0, "k1", teaOrder))
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"topic":"refunds","partition":"0","key":{"id":"k1"},"value":{"qty":9007199254740993},"schemaId":17}`)
	}))
	defer service.Close()
	s := serve(t, cluster, "--deserialiser", service.URL+"/api/deserialise")

	s.get("/api/refunds").has(200, `"topic":"refunds"`, `"partition":"0"`, `"key":{"id":"k1"}`, `"value":{"qty":9007199254740993}`,
		`"schemaId":17`, `"offset":0`, `"timestamp":"2024-03-05T10:15:30"`)
	s.get("/api/topics/refunds").has(200, `"partition":"refunds-0","key":"{\"id\":\"k1\"}","value":"{\"qty\":9007199254740993}"`)
}
