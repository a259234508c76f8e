// Package avrocontainer decodes a field that is a whole Avro container file, which carries its own schema.
package avrocontainer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"kubectl-kafka/pkg/plugin"
	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/avro"
	"kubectl-kafka/plugins/internal/render"
)

const (
	magic         = "Obj\x01"
	syncSize      = 16
	cachedSchemas = 64
	maxSchemaSize = 1 << 20
)

type decoder struct {
	schemas *lru.Cache[[sha256.Size]byte, *avro.Type]
}

// New returns a decoder that shows a container of one object as that object, and any other as an array.
func New() plugin.Decoder {
	schemas, _ := lru.New[[sha256.Size]byte, *avro.Type](cachedSchemas) // It fails only for a size below 1.
	return &decoder{schemas}
}

func (d *decoder) Name() string { return "avro-container" }

func (d *decoder) Decode(_ context.Context, field *record.Field, _ plugin.Origin) error {
	if !bytes.HasPrefix(field.Bytes, []byte(magic)) {
		return nil
	}
	if err := d.decode(field); err != nil {
		return fmt.Errorf("the Avro container: %w", err)
	}
	return nil
}

func (d *decoder) decode(field *record.Field) error {
	file := avro.Cursor{Rest: field.Bytes[len(magic):]}
	var schemaText, codec []byte
	for range file.Items {
		switch name, value := file.Bytes(), file.Bytes(); string(name) {
		case "avro.schema":
			schemaText = value
		case "avro.codec":
			codec = value
		}
	}
	sync := file.Take(syncSize)
	if file.Err != nil {
		return file.Err
	}
	t, err := d.schema(schemaText)
	if err != nil {
		return fmt.Errorf("its schema: %w", err)
	}
	// One budget covers the inflated blocks and one their JSON.
	budget := render.Budget(len(field.Bytes))
	out, objects, inflated := []byte{'['}, 0, 0
	for len(file.Rest) > 0 {
		count, packed, marker := file.Long(), file.Bytes(), file.Take(syncSize)
		if file.Err != nil {
			return file.Err
		}
		if count < 0 || !bytes.Equal(marker, sync) {
			return errors.New("a block is damaged")
		}
		data, err := inflate(string(codec), packed, budget-inflated)
		if err != nil {
			return err
		}
		inflated += len(data)
		block := avro.Cursor{Rest: data}
		for ; count > 0 && block.Err == nil; count, objects = count-1, objects+1 {
			out = t.AppendNext(render.Comma(out), &block, budget)
		}
		if block.Err != nil {
			return fmt.Errorf("object %d: %w", objects, block.Err)
		}
		if len(block.Rest) > 0 {
			return errors.New("bytes are left over in a block")
		}
	}
	if field.JSON, field.Schema = out[1:], t.Name(); objects != 1 {
		out = append(out, ']')
		field.JSON = out
	}
	return nil
}

func (d *decoder) schema(text []byte) (*avro.Type, error) {
	if len(text) > maxSchemaSize {
		return nil, errors.New("it is larger than the limit of 1 MiB")
	}
	key := sha256.Sum256(text)
	if t, cached := d.schemas.Get(key); cached {
		return t, nil
	}
	t, err := avro.ParseAlone(text)
	if err == nil {
		d.schemas.Add(key, t)
	}
	return t, err
}
