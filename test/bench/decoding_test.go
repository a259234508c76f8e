//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kubectl-kafka/test/fakeregistry"
)

// decodingSchema is a typical event: nested, with an enum, an array, a union, a decimal and a timestamp.
const decodingSchema = `{"type":"record","name":"shop.Order","fields":[
	{"name":"id","type":"long"},
	{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
	{"name":"customer","type":{"type":"record","name":"Customer","fields":[{"name":"id","type":"string"},{"name":"country","type":"string"}]}},
	{"name":"item","type":"string"},
	{"name":"tags","type":{"type":"array","items":"string"}},
	{"name":"state","type":{"type":"enum","name":"State","symbols":["NEW","PAID"]}},
	{"name":"gift","type":"boolean"},
	{"name":"total","type":{"type":"bytes","logicalType":"decimal","precision":10,"scale":2}},
	{"name":"note","type":["null","string"]}]}`

// TestAvroDecoding dumps the same orders from a topic of JSON and from one of Avro, to the same JSON.
func TestAvroDecoding(t *testing.T) {
	var lines []byte
	for i := range recordsCount {
		lines = fmt.Appendf(lines, `o-%d|{"id":%[1]d,"at":"2026-03-05T10:15:30.%03dZ","customer":{"id":"c-%d","country":"DE"},"item":"green tea",`+
			`"tags":["loose","organic"],"state":"PAID","gift":true,"total":%d.50,"note":"leave it at the door"}`+"\n", i, i%1000, i%9973, i%500)
	}
	folder := t.TempDir()
	for name, content := range map[string][]byte{"orders.txt": lines, "order.avsc": []byte(decodingSchema)} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	registry := fakeregistry.Start(t, fakeregistry.Confluent)
	registry.Add(fakeregistry.Schema{Subject: "orders", Type: "AVRO", Text: decodingSchema})

	// dump fills a topic, checks that its records read back as they were written, and returns the measure.
	dump := func(produceFlags, snoopFlags string) func() float64 {
		topic := recordsTopic(t)
		recordsScript(t, topic, `"$PLUGIN" produce -b "$BROKER" "$TOPIC" --key-separator '|' --file '`+folder+`/orders.txt' `+produceFlags, 0)()
		first, _, _ := strings.Cut(string(lines[len("o-0|"):1000]), "\n")
		if shown, err := recordsCommand(t, topic, recordsSnoop+" --key o-0 "+snoopFlags).Output(); !strings.Contains(string(shown), first) {
			t.Fatalf("got %s (%v), want %s", shown, err, first)
		}
		return recordsScript(t, topic, recordsSnoop+" "+snoopFlags, recordsCount)
	}
	plain, local := dump("", ""), "--schema-dir '"+folder+"' --schema shop.Order"
	compare(t, comparison{name: "snoop Avro, --schema", peer: "snoop JSON", unit: "records/s", goal: ratioAtLeast(0.5)}, dump(local, local), plain)
	compare(t, comparison{name: "snoop Avro, --registry", peer: "snoop JSON", unit: "records/s", goal: ratioAtLeast(0.5)},
		dump("--subject orders --registry "+registry.URL, "--registry "+registry.URL), plain)
}
