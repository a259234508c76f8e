package registry

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"

	"kubectl-kafka/pkg/plugin"
	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/avro"
	"kubectl-kafka/plugins/internal/protobuf"
)

// Name implements plugin.Decoder. Avro and Protobuf fields have formats of their own.
func (r *Registry) Name() string { return "json-schema" }

// Decode implements plugin.Decoder.
func (r *Registry) Decode(ctx context.Context, field *record.Field, origin plugin.Origin) error {
	s := sideOf(origin.IsKey)
	f, framed := readFrame(field.Bytes, origin.Record.Headers, s)
	if !framed {
		return nil
	}
	found, err := r.lookUp(ctx, f.id, s)
	if err != nil {
		// A key that is a big-endian long, or any data that starts with 01, only looks like a prefix.
		if !f.inHeaders && errors.Is(err, errNotFound) && (f.id.kind == guid || origin.IsKey && len(field.Bytes) == 8) {
			return nil
		}
		return err
	}
	decoded := record.Field{Bytes: field.Bytes, SchemaID: found.label}
	switch {
	case found.avro != nil:
		decoded.Format, decoded.Schema = avro.Format, found.avro.Name()
		decoded.JSON, err = r.decodeAvro(found.avro, f)
	case found.file != nil:
		decoded.Format = protobuf.Format
		decoded.Schema, decoded.JSON, err = r.decodeProtobuf(found.file, f)
	default:
		decoded.Schema = found.title
		decoded.JSON, err = compactJSON(f.body)
	}
	if err != nil {
		return r.explain(err, found, decoded.Schema, f)
	}
	*field = decoded
	return nil
}

func (r *Registry) explain(err error, found *registered, name string, f frame) error {
	if name != "" {
		name = " (" + name + ")"
	}
	if r.isApicurio() && r.ids == "" && !f.inHeaders {
		return fmt.Errorf("schema id %s%s: %w; if the id is of the other kind, set --registry-ids", found.label, name, err)
	}
	return fmt.Errorf("schema id %s%s: %w", found.label, name, err)
}

func compactJSON(text []byte) ([]byte, error) {
	value := jsontext.Value(bytes.Clone(text))
	if !value.IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil, errors.New("it is not JSON")
	}
	err := value.Compact()
	return value, err
}

// omitsLength reports whether the body is written without Avro's length, as Confluent does for the schema "bytes".
func (r *Registry) omitsLength(t *avro.Type) bool { return t.Kind() == "bytes" && !r.isApicurio() }

func (r *Registry) decodeAvro(t *avro.Type, f frame) (json []byte, err error) {
	body := f.body
	switch {
	case f.isJSON:
		if body, err = t.EncodeStandard(body); err != nil {
			return nil, err
		}
	case r.omitsLength(t):
		body = append(binary.AppendVarint(nil, int64(len(body))), body...)
	}
	json, err = t.Decode(body)
	if err != nil && !f.inHeaders && bytes.HasPrefix(body, []byte("{")) {
		// Without headers, nothing says that Apicurio wrote Avro's JSON encoding.
		if body, jsonErr := t.EncodeStandard(body); jsonErr == nil {
			return t.Decode(body)
		}
	}
	return json, err
}

func (r *Registry) decodeProtobuf(file *protobuf.File, f frame) (name string, json []byte, err error) {
	message, body, err := r.findMessage(file, f)
	if err != nil {
		return "", nil, err
	}
	json, err = message.Decode(body)
	return message.Name(), json, err
}

// findMessage reads what names the message's type: Confluent's indexes, Apicurio's Ref, both in either order,
// a header, or nothing.
func (r *Registry) findMessage(file *protobuf.File, f frame) (*protobuf.Message, []byte, error) {
	named, body := readRef(file, f.body)
	indexes, ok := []int{0}, true
	switch {
	case len(f.indexes) > 0:
		indexes, _, ok = protobuf.ReadIndexes(f.indexes)
	// No message starts below 8, which would be field 0.
	case len(body) > 0 && body[0] < 8, named == nil && !f.inHeaders && !r.isApicurio():
		if indexes, body, ok = protobuf.ReadIndexes(body); ok && named == nil && r.isApicurio() {
			named, body = readRef(file, body)
		}
	}
	if named == nil && f.typeName != "" {
		if named = file.Named(f.typeName); named == nil {
			return nil, nil, fmt.Errorf("it has no message %.80q", f.typeName)
		}
	}
	switch {
	case !ok:
		return nil, nil, errors.New("the message indexes are malformed")
	case named != nil:
		return named, body, nil
	}
	message, other := file.At(indexes, false), file.At(indexes, true)
	if message == nil || other != nil && other != message && message.Guess(body) == nil && other.Guess(body) != nil {
		message = other
	}
	if message == nil {
		return nil, nil, fmt.Errorf("it has no message at the indexes %v", indexes)
	}
	return message, body, nil
}

const refNameTag = 1<<3 | byte(protowire.BytesType)

// readRef returns the message that a leading Ref names, and what follows. Without one it returns nil and data.
func readRef(file *protobuf.File, data []byte) (*protobuf.Message, []byte) {
	ref, size := protowire.ConsumeBytes(data)
	if size < 0 || len(ref) == 0 || ref[0] != refNameTag {
		return nil, data
	}
	if name, nameSize := protowire.ConsumeBytes(ref[1:]); nameSize == len(ref)-1 {
		if message := file.Named(string(name)); message != nil {
			return message, data[size:]
		}
	}
	return nil, data
}
