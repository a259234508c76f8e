package plugin_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"kubectl-kafka/pkg/plugin"
	"kubectl-kafka/pkg/record"
)

// longKey reads the keys that Java's LongSerializer writes.
type longKey struct{}

func (longKey) Name() string { return "long" }

func (longKey) Decode(_ context.Context, field *record.Field, origin plugin.Origin) error {
	if !origin.IsKey || origin.Record.Topic != "accounts" {
		return nil
	}
	if len(field.Bytes) != 8 {
		return fmt.Errorf("a long has 8 bytes, not %d", len(field.Bytes))
	}
	field.JSON = strconv.AppendInt(nil, int64(binary.BigEndian.Uint64(field.Bytes)), 10)
	return nil
}

// A Decoder is put to use through cli.Options.
func ExampleDecoder() {
	var decoder plugin.Decoder = longKey{}
	r := record.Record{Topic: "accounts", Key: record.Field{Bytes: []byte{0, 0, 0, 0, 0, 0, 0, 42}}}
	err := decoder.Decode(context.Background(), &r.Key, plugin.Origin{Record: &r, IsKey: true})
	fmt.Println(string(r.Key.JSON), err)
	// Output: 42 <nil>
}
