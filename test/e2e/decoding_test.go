//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/fakeregistry"
	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rig"
)

const decodingSchemas = "testdata/decoding/schemas"

// decodingValues holds the rendering of each value that the writers in testdata/decoding serialise.
var decodingValues = map[string]struct{ schema, json string }{
	"order": {"shop.Order", `{"id":9007199254740993,"total":-12.34,"day":"1969-12-31","at":"2026-03-05T10:15:30.120Z",` +
		`"note":"thé","customer":{"name":"c1","home":{"city":"Oslo"}},"shipTo":null,"sizes":[0.1]}`},
	"payment": {"pay.Payment", `{"id":18446744073709551615,"amount":{"currency":"EUR","cents":-1234},` +
		`"paid_at":"2026-03-05T10:15:30.120Z","state":"NEW","attempts":[1,-1]}`},
	"refund": {"pay.Refund", `{"id":0,"labels":{}}`},
	"reason": {"pay.Refund.Reason", `{"text":"late"}`},
	"bytes":  {"bytes", `"/wA="`},
	"label":  {"Label", `{"id":9007199254740993}`},
}

// foreignRecord was serialised by another project's library. Its Case is SOURCE/VALUE/WAY.
type foreignRecord struct {
	Case    string
	Value   []byte
	Headers []kgo.RecordHeader
}

func (r foreignRecord) part(index int) string { return strings.Split(r.Case, "/")[index] }

func decodingLines[T any](t *testing.T, command harness.Command) []T {
	t.Helper()
	var items []T
	for line := range strings.Lines(cluster.Output(t, command)) {
		var item T
		if err := json.Unmarshal([]byte(line), &item); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		items = append(items, item)
	}
	return items
}

func decodingPick(t *testing.T, records []foreignRecord, prefixes ...string) (picked []foreignRecord) {
	t.Helper()
	for _, prefix := range prefixes {
		before := len(picked)
		for _, r := range records {
			if strings.HasPrefix(r.Case, prefix) {
				picked = append(picked, r)
			}
		}
		if len(picked) == before {
			t.Fatalf("the writer made no %s", prefix)
		}
	}
	return picked
}

func decodingSnoop(t *testing.T, topic string, flags ...string) harness.Command {
	return cluster.Plugin(t, append([]string{"snoop", topic, "--from", "beginning", "--until", "end", "-o", "json"}, flags...)...)
}

// decodingCheckRead puts the records in a topic, checks what snoop shows, and returns the topic.
func decodingCheckRead(t *testing.T, records []foreignRecord, flags ...string) string {
	t.Helper()
	topic := cluster.Topic(t, 1)
	var seeds []*kgo.Record
	for _, r := range records {
		seeds = append(seeds, &kgo.Record{Key: []byte(r.Case), Value: r.Value, Headers: r.Headers})
	}
	cluster.Seed(t, topic, seeds...)
	shown := decodingLines[struct {
		Value                   json.RawMessage
		ValueSchema, ValueError string
	}](t, decodingSnoop(t, topic, flags...))
	if len(shown) != len(records) {
		t.Fatalf("snoop shows %d of %d records", len(shown), len(records))
	}
	for i, r := range records {
		if want := decodingValues[r.part(1)]; string(shown[i].Value) != want.json || shown[i].ValueSchema != want.schema {
			t.Errorf("%s (%x, headers %q) is shown as %s, want %s", r.Case, r.Value, r.Headers, shown[i], want)
		}
	}
	return topic
}

// decodingCheckWrite produces input, and compares what Kafka then holds with the libraries' own bytes.
func decodingCheckWrite(t *testing.T, input string, want []foreignRecord, flags ...string) {
	t.Helper()
	topic := cluster.Topic(t, 1)
	produce := cluster.Plugin(t, append([]string{"produce", topic}, flags...)...)
	produce.Stdin = strings.NewReader(input)
	cluster.Output(t, produce)

	consumer := cluster.Client(t, kgo.ConsumeTopics(topic))
	var got []*kgo.Record
	for len(got) < len(want) {
		fetches := consumer.PollFetches(harness.Context(t))
		if err := fetches.Err(); err != nil {
			t.Fatal(err)
		}
		got = append(got, fetches.Records()...)
	}
	framing := func(headers []kgo.RecordHeader) (lines []string) {
		for _, header := range headers {
			if !strings.HasSuffix(header.Key, ".msgType") {
				lines = append(lines, fmt.Sprintf("%s=%q", header.Key, header.Value))
			}
		}
		slices.Sort(lines)
		return lines
	}
	for i, r := range want {
		if !bytes.Equal(got[i].Value, r.Value) || got[i].Value == nil || !slices.Equal(framing(got[i].Headers), framing(r.Headers)) {
			t.Errorf("%s: we wrote %x %v, the library %x %v", r.Case, got[i].Value, framing(got[i].Headers), r.Value, framing(r.Headers))
		}
	}
}

func decodingCheckCopy(t *testing.T, records []foreignRecord, flags ...string) {
	t.Helper()
	printed := cluster.Output(t, decodingSnoop(t, decodingCheckRead(t, records, flags...), flags...))
	decodingCheckWrite(t, printed, records, append(flags, "--input", "json")...)
}

func decodingCheckSubjects(t *testing.T, records []foreignRecord, way string, flags ...string) {
	t.Helper()
	for _, name := range []string{"order", "payment"} {
		value := decodingValues[name]
		decodingCheckWrite(t, value.json+"\n", decodingPick(t, records, "registry/"+name+"/"+way)[:1],
			append([]string{"--subject", name + "-value", "--schema", value.schema}, flags...)...)
	}
}

func TestDecodingBytesOfOtherLibraries(t *testing.T) {
	t.Parallel()
	confluent, generated := fakeregistry.Start(t, fakeregistry.Confluent), t.TempDir()
	python := decodingLines[foreignRecord](t, rig.Python("testdata/decoding/writers/write.py", decodingSchemas, generated, confluent.URL))
	descriptors := filepath.Join(generated, "pay.desc")

	t.Run("Apache Avro and Protobuf in Python", func(t *testing.T) {
		t.Parallel()
		decodingCheckCopy(t, decodingPick(t, python, "local/"), "--schema-dir", decodingSchemas)
		decodingCheckRead(t, decodingPick(t, python, "local/payment"), "--schema-dir", descriptors, "--schema", "pay.Payment")
		decodingCheckRead(t, decodingPick(t, python, "container/"))
	})

	t.Run("Confluent in Python", func(t *testing.T) {
		t.Parallel()
		const name = "decoding-registry"
		cluster.AddService(t, name, 8081, strings.TrimPrefix(confluent.URL, "http://"))
		decodingCheckRead(t, decodingPick(t, python, "registry/"), "--registry", "svc/"+name+":8081")
		// We write JSON without Python's spaces, and number a nested message as Java does.
		decodingCheckCopy(t, decodingPick(t, python, "registry/order", "registry/bytes", "registry/payment", "registry/refund"), "--registry", confluent.URL)
		decodingCheckSubjects(t, python, "id4", "--registry", confluent.URL)
	})

	for _, apicurio := range []struct {
		version string
		api     fakeregistry.API
		// We write the first two ways as Apicurio does.
		ways []string
	}{
		{"2", fakeregistry.Apicurio2, []string{
			"default", "prefix:headers.enabled=false", "other-id4:headers.enabled=false,as-confluent=true",
			"other-content:use-id=contentId", "other-json:avro.encoding=JSON",
		}},
		{"3", fakeregistry.Apicurio3, []string{
			"default", "headers:headers.enabled=true", "other-id8:use-id=globalId,id-handler=io.apicurio.registry.serde.Legacy8ByteIdHandler",
			"other-json:avro.encoding=JSON", "other-indexes:serde.send-indexes=true",
			"other-confluent:serde.send-indexes=true,serde.send-type-ref=false",
		}},
	} {
		t.Run("Apicurio "+apicurio.version+" and Apache Avro in Java", func(t *testing.T) {
			t.Parallel()
			registry := fakeregistry.Start(t, apicurio.api)
			arguments := []string{"testdata/decoding/writers/Write.java", decodingSchemas, descriptors, registry.URL + string(apicurio.api)}
			java := decodingLines[foreignRecord](t, rig.ApicurioJava(apicurio.version, append(arguments, apicurio.ways...)...))

			isOther := func(r foreignRecord) bool { return strings.HasPrefix(r.part(2), "other") }
			decodingCheckRead(t, java, "--registry", registry.URL, "--schema-dir", decodingSchemas)
			decodingCheckCopy(t, slices.DeleteFunc(decodingPick(t, java, "registry/"), isOther), "--registry", registry.URL)
			decodingCheckCopy(t, decodingPick(t, java, "local/"), "--schema-dir", decodingSchemas)
			decodingCheckSubjects(t, java, "default", "--registry", registry.URL+string(apicurio.api))
		})
	}
}

func TestDecodingConsumerOffsetsOfARealBroker(t *testing.T) {
	t.Parallel()
	topic, group := cluster.Topic(t, 1), rig.Name(t)
	cluster.Seed(t, topic, &kgo.Record{Value: []byte("tea")})
	consumer := cluster.Client(t, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic))
	if err := consumer.PollFetches(harness.Context(t)).Err(); err != nil {
		t.Fatal(err)
	}
	if err := consumer.CommitUncommittedOffsets(harness.Context(t)); err != nil {
		t.Fatal(err)
	}

	shown := cluster.Output(t, decodingSnoop(t, "__consumer_offsets", "--filter", fmt.Sprintf(".key.group == %q", group)))

	for _, want := range []string{
		fmt.Sprintf(`"key":{"group":%q,"topic":%q,"partition":0}`, group, topic),
		`"value":{"offset":1,"leaderEpoch":0,`,
		fmt.Sprintf(`"subscription":[%q],"assignment":{%q:[0]}`, topic, topic),
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("%s is missing from:\n%s", want, shown)
		}
	}
}
