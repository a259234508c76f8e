package registry

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/encoding/protowire"

	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/protobuf"
)

const (
	framingID4     = "id4"
	framingID8     = "id8"
	framingHeaders = "headers"
)

// Encoder writes keys or values with one registered schema.
type Encoder struct {
	registry *Registry
	schema   *registered
	message  *protobuf.Message
	id       schemaID
	side     *side
	framing  string
}

// Target says which schema a key or a value is to be written with. It needs a Subject or a Schema.
type Target struct {
	Topic string
	IsKey bool
	// Subject is Confluent's, or Apicurio's [GROUP/]ARTIFACT. Its latest version is used.
	Subject string
	// Schema is a full name. It chooses among a Protobuf file's messages, and finds the subject if none is given.
	Schema string
}

// Encoder finds the schema of target.
func (r *Registry) Encoder(ctx context.Context, target Target) (*Encoder, error) {
	if target.Subject != "" {
		return r.encoderOfSubject(ctx, target.Subject, target)
	}
	suffix := "-value"
	if target.IsKey {
		suffix = "-key"
	}
	// These are the subjects of the three strategies for naming them.
	subjects := []string{target.Topic + suffix, target.Topic + "-" + target.Schema, target.Schema}
	for _, subject := range subjects {
		if e, err := r.encoderOfSubject(ctx, subject, target); !errors.Is(err, errNotFound) && !errors.Is(err, errOtherSchema) {
			return e, err
		}
	}
	return nil, fmt.Errorf("none of the subjects %s holds %s: name its subject with --subject or --key-subject, or leave out --registry to write it unframed",
		strings.Join(subjects, ", "), target.Schema)
}

var errOtherSchema = errors.New("it does not define")

func (r *Registry) encoderOfSubject(ctx context.Context, subject string, target Target) (e *Encoder, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("subject %s: %w", subject, err)
		}
	}()
	latest, err := r.fetchLatest(ctx, subject)
	if err != nil {
		return nil, err
	}
	compiled, err := r.compile(ctx, latest)
	if err != nil {
		return nil, err
	}
	if e, err = r.newEncoder(compiled, target.Schema, sideOf(target.IsKey)); err != nil {
		return nil, err
	}
	if e.framing = cmp.Or(r.framing, framingID4); r.framing == "" && r.api.Load() == apicurio2 {
		e.framing = framingHeaders
	}
	if e.framing == framingHeaders && latest.otherID.kind == guid {
		e.id = latest.otherID
	}
	return e, nil
}

func (r *Registry) newEncoder(compiled *registered, name string, s *side) (*Encoder, error) {
	e := &Encoder{registry: r, schema: compiled, id: compiled.id, side: s}
	switch {
	case compiled.file == nil:
		if name == "" || name == compiled.title || compiled.avro != nil && name == compiled.avro.Name() {
			return e, nil
		}
	case name == "":
		e.message = compiled.file.At([]int{0}, false)
	default:
		e.message = compiled.file.Named(name)
	}
	if e.message == nil {
		return nil, fmt.Errorf("%w %s", errOtherSchema, cmp.Or(name, "a message"))
	}
	return e, nil
}

// EncoderOf returns the Encoder that restores a field which Decode read, from its SchemaID, Schema and headers.
func (r *Registry) EncoderOf(ctx context.Context, field *record.Field, headers []record.Header, isKey bool) (*Encoder, error) {
	id, err := parseID(field.SchemaID)
	if err != nil {
		return nil, err
	}
	compiled, err := r.lookUp(ctx, id, sideOf(isKey))
	if err != nil {
		return nil, err
	}
	e, err := r.newEncoder(compiled, field.Schema, sideOf(isKey))
	if err != nil {
		return nil, fmt.Errorf("schema id %v: %w", id, err)
	}
	_, inHeaders := readHeaders(headers, e.side)
	switch kind := e.id.kind; {
	case r.framing != "":
		e.framing = r.framing
	case inHeaders:
		e.framing = framingHeaders
	case !r.isApicurio(), r.api.Load() == apicurio3 && kind == r.meaningOf(fourBytes):
		e.framing = framingID4
	case kind == r.meaningOf(eightBytes):
		e.framing = framingID8
	default:
		e.framing = framingHeaders
	}
	return e, nil
}

// Encode returns the framed bytes for json. It replaces the framing among the headers of r by its own.
func (e *Encoder) Encode(json []byte, r *record.Record) ([]byte, error) {
	body, err := e.body(json)
	if err != nil {
		return nil, err
	}
	var prefix []byte
	var headers []record.Header
	isApicurio := e.registry.isApicurio()
	if e.framing == framingHeaders && isApicurio {
		headers = e.apicurioHeaders()
	} else if prefix, err = e.prefix(); err != nil {
		return nil, err
	}
	switch {
	case e.message == nil:
	case !isApicurio:
		prefix = protobuf.AppendIndexes(prefix, e.message.Indexes())
	case e.framing != framingHeaders || e.registry.api.Load() == apicurio3:
		prefix = protowire.AppendBytes(prefix, protowire.AppendString([]byte{refNameTag}, e.message.ShortName()))
	}
	if e.framing == framingHeaders && !isApicurio {
		headers, prefix = []record.Header{{Key: e.side.confluent, Value: prefix}}, nil
	}
	r.Headers = append(slices.DeleteFunc(slices.Clone(r.Headers), e.replaces), headers...)
	return append(append([]byte{}, prefix...), body...), nil
}

// replaces spares the name of the Java class, which Apicurio's readers use.
func (e *Encoder) replaces(header record.Header) bool {
	return e.side.frames(header) && header.Key != e.side.apicurioPrefix+"msgType"
}

func (e *Encoder) body(json []byte) ([]byte, error) {
	if e.message != nil {
		return e.message.Encode(json)
	}
	if e.schema.avro == nil {
		return compactJSON(json)
	}
	body, err := e.schema.avro.Encode(json)
	if err == nil && e.registry.omitsLength(e.schema.avro) {
		_, size := binary.Varint(body)
		body = body[size:]
	}
	return body, err
}

func (e *Encoder) prefix() ([]byte, error) {
	switch {
	case e.id.kind == guid:
		id, err := uuid.Parse(e.id.text)
		return append([]byte{1}, id[:]...), err
	case e.id.text == "" && e.framing == framingID8:
		return binary.BigEndian.AppendUint64([]byte{0}, uint64(e.id.number)), nil
	case e.id.text == "" && e.id.number <= math.MaxInt32:
		return binary.BigEndian.AppendUint32([]byte{0}, uint32(e.id.number)), nil
	default:
		return nil, fmt.Errorf("the schema id %v does not fit --registry-framing %s", e.id, e.framing)
	}
}

func (e *Encoder) apicurioHeaders() []record.Header {
	var headers []record.Header
	add := func(name idKind, value []byte) {
		if len(value) > 0 {
			headers = append(headers, record.Header{Key: e.side.apicurioPrefix + string(name), Value: value})
		}
	}
	switch e.id.kind {
	case version:
		for i, name := range []idKind{"groupId", "artifactId", version} {
			add(name, []byte(e.id.coordinates()[i]))
		}
	case contentHash:
		add(contentHash, []byte(e.id.text))
	default:
		add(e.id.kind, binary.BigEndian.AppendUint64(nil, uint64(e.id.number)))
	}
	if e.schema.avro != nil {
		add("encoding", []byte("BINARY"))
	}
	if e.message != nil {
		headers = append(headers, record.Header{Key: e.side.protobufType, Value: []byte(e.message.ShortName())})
	}
	return headers
}
