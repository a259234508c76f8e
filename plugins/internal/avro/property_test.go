package avro

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	library "github.com/twmb/avro"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Both flags exist, and the command line can still override them.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

// generated is a schema with a way to draw its values' bytes, which owes nothing to the code under test.
type generated struct {
	text string
	// tag is what a union may hold only one of.
	tag   string
	value func(t *rapid.T, out []byte) []byte
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendVarint(out, int64(len(data))), data...)
}

// confusing holds text that could be taken for another branch of a union.
var confusing = rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "NaN", "A", "int", "map", "f0", "1", "AA==", "1970-01-01"}))

func leaves(name string) []generated {
	anInt := func(t *rapid.T, out []byte) []byte {
		return binary.AppendVarint(out, int64(rapid.Int32().Draw(t, "int")))
	}
	aLong := func(t *rapid.T, out []byte) []byte { return binary.AppendVarint(out, rapid.Int64().Draw(t, "long")) }
	fixed := func(size int, attributes string) generated {
		return generated{fmt.Sprintf(`{"type":"fixed","name":%q,"size":%d%s}`, name, size, attributes), name, func(t *rapid.T, out []byte) []byte {
			return append(out, rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "fixed")...)
		}}
	}
	special := rapid.SampledFrom([]float64{math.Inf(1), math.Inf(-1), math.Float64frombits(0x7ff8 << 48)})
	all := []generated{
		{`"null"`, "null", func(_ *rapid.T, out []byte) []byte { return out }},
		{`"boolean"`, "boolean", func(t *rapid.T, out []byte) []byte { return append(out, rapid.ByteMax(1).Draw(t, "boolean")) }},
		{`"int"`, "int", anInt},
		{`"long"`, "long", aLong},
		{`"float"`, "float", func(t *rapid.T, out []byte) []byte {
			return binary.LittleEndian.AppendUint32(out, math.Float32bits(rapid.Float32().Draw(t, "float")))
		}},
		{`"double"`, "double", func(t *rapid.T, out []byte) []byte {
			return binary.LittleEndian.AppendUint64(out, math.Float64bits(rapid.OneOf(rapid.Float64(), special).Draw(t, "double")))
		}},
		{`"string"`, "string", func(t *rapid.T, out []byte) []byte { return appendSized(out, []byte(confusing.Draw(t, "string"))) }},
		{`"bytes"`, "bytes", func(t *rapid.T, out []byte) []byte {
			return appendSized(out, rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		}},
		{`{"type":"bytes","logicalType":"decimal","precision":60,"scale":7}`, "bytes", func(t *rapid.T, out []byte) []byte {
			first := rapid.ByteRange(1, 0xfe).Draw(t, "first") // 00 and ff can be needless.
			return appendSized(out, append([]byte{first}, rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "rest")...))
		}},
		{fmt.Sprintf(`{"type":"enum","name":%q,"symbols":["A","NaN"]}`, name), name, func(t *rapid.T, out []byte) []byte {
			return append(out, 2*rapid.ByteMax(1).Draw(t, "symbol"))
		}},
		fixed(3, ""),
		fixed(16, `,"logicalType":"uuid"`),
		fixed(12, `,"logicalType":"duration"`),
		{logical("int", "date"), "int", anInt},
		{logical("int", "time-millis"), "int", anInt},
	}
	for _, time := range []string{"time-micros", "timestamp-millis", "timestamp-micros", "timestamp-nanos", "local-timestamp-millis"} {
		all = append(all, generated{logical("long", time), "long", aLong})
	}
	return all
}

func drawSchema(t *rapid.T, depth int, names *int) generated {
	*names++
	name := fmt.Sprintf("space%d.T%d", *names%2, *names)
	if depth == 0 {
		return rapid.SampledFrom(leaves(name)).Draw(t, "leaf")
	}
	var parts []generated
	for range rapid.IntRange(1, 5).Draw(t, "parts") {
		parts = append(parts, drawSchema(t, rapid.IntRange(0, depth-1).Draw(t, "depth"), names))
	}
	switch kind := rapid.SampledFrom([]string{"union", "record", "array", "map"}).Draw(t, "kind"); kind {
	case "record":
		return recordOf(name, parts)
	case "union":
		return unionOf(append(parts, leaves(name)[0]))
	default:
		return collectionOf(kind, parts[0])
	}
}

func recordOf(name string, parts []generated) generated {
	var fields []string
	for i, part := range parts {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":%s}`, []string{"int", "f0", "map", "a", "string"}[i], part.text))
	}
	text := fmt.Sprintf(`{"type":"record","name":%q,"doc":"x","fields":[%s]}`, name, strings.Join(fields, ","))
	return generated{text, name, func(t *rapid.T, out []byte) []byte {
		for _, part := range parts {
			out = part.value(t, out)
		}
		return out
	}}
}

func unionOf(parts []generated) generated {
	var branches []generated
	var texts []string
	taken := map[string]bool{"union": true}
	for _, part := range parts {
		if !taken[part.tag] {
			taken[part.tag], branches, texts = true, append(branches, part), append(texts, part.text)
		}
	}
	return generated{"[" + strings.Join(texts, ",") + "]", "union", func(t *rapid.T, out []byte) []byte {
		index := rapid.IntRange(0, len(branches)-1).Draw(t, "branch")
		return branches[index].value(t, binary.AppendVarint(out, int64(index)))
	}}
}

func collectionOf(kind string, item generated) generated {
	text := fmt.Sprintf(`{"type":%q,%q:%s}`, kind, map[string]string{"array": "items", "map": "values"}[kind], item.text)
	return generated{text, kind, func(t *rapid.T, out []byte) []byte {
		keys := rapid.SliceOfNDistinct(confusing, 0, 3, rapid.ID).Draw(t, "keys")
		if len(keys) > 0 {
			out = binary.AppendVarint(out, int64(len(keys)))
		}
		for _, key := range keys {
			if kind == "map" {
				out = appendSized(out, []byte(key))
			}
			out = item.value(t, out)
		}
		return append(out, 0)
	}}
}

func TestWhatIsPrintedEncodesToTheSameBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawSchema(t, 3, new(int))
		schema, err := ParseAlone([]byte(g.text))
		if err != nil {
			t.Fatalf("%s: %v", g.text, err)
		}
		for range 5 {
			data := g.value(t, nil)
			shown, err := schema.Decode(data)
			if err != nil {
				t.Fatalf("%s: %x: %v", g.text, data, err)
			}
			if again, err := schema.Encode(shown); err != nil || !bytes.Equal(again, data) {
				t.Fatalf("%s: %x is shown as %s, which encodes to %x, %v", g.text, data, shown, again, err)
			}
		}
	})
}

func TestFingerprintAndDefinitionAgreeWithAnotherLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawSchema(t, 3, new(int)).text
		ours, err := ParseAlone([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, form := range []string{text, string(ours.Definition())} {
			theirs, err := library.Parse(form)
			if err != nil {
				t.Fatalf("%s: %v", form, err)
			}
			if !bytes.Equal(ours.Fingerprint(SHA256), theirs.Fingerprint(digests[SHA256]())) {
				t.Fatalf("our fingerprint is not that of %s", theirs.Canonical())
			}
		}
	})
}
