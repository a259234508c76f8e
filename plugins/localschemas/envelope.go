package localschemas

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/avro"
	"kubectl-kafka/plugins/internal/schema"
)

// Envelope describes an Avro record that wraps each message and says which schema it has.
type Envelope struct {
	// Schema is the full name of the wrapping record.
	Schema string
	// PayloadField holds the message.
	PayloadField string
	// NameField holds the full name of the message's schema, and wins over FingerprintField.
	NameField, FingerprintField string
	// AlgorithmField names the fingerprint's algorithm, and wins over Algorithm, whose default is SHA-256.
	AlgorithmField, Algorithm string
}

type envelope struct {
	Envelope
	record *avro.Type
}

// SetEnvelope makes the Catalog unwrap every message. Call it before the Catalog is shared.
func (c *Catalog) SetEnvelope(config Envelope) error {
	found, err := c.find(config.Schema)
	if err != nil {
		return fmt.Errorf("--envelope: %w", err)
	}
	wrapper, isAvro := found.(*avro.Type)
	switch {
	case !isAvro || wrapper.Kind() != "record":
		return fmt.Errorf("--envelope: %s is not an Avro record", config.Schema)
	case config.PayloadField == "":
		return errors.New("--envelope needs --envelope-payload-field")
	case config.NameField == "" && config.FingerprintField == "":
		return errors.New("--envelope needs --envelope-schema-name-field or --envelope-schema-fingerprint-field")
	}
	if _, err := avro.Algorithm(cmp.Or(config.Algorithm, avro.SHA256)); err != nil {
		return fmt.Errorf("--envelope-schema-fingerprint-algorithm: %w", err)
	}
	types := maps.Collect(wrapper.Fields)
	for _, name := range []string{config.PayloadField, config.NameField, config.FingerprintField, config.AlgorithmField} {
		switch typeName, exists := types[name]; {
		case name == "":
		case !exists:
			return fmt.Errorf("the envelope %s has no field %q%s", config.Schema, name, schema.Suggest(name, maps.Keys(types)))
		case !wrapper.IsByteField(name):
			return fmt.Errorf("the envelope's field %q is of type %s; it must hold bytes or text", name, typeName)
		}
	}
	c.envelope = &envelope{config, wrapper}
	return nil
}

// unwrap returns the message inside data, and its schema.
func (c *Catalog) unwrap(data []byte) (named, []byte, error) {
	e := c.envelope
	fields, err := e.record.ByteFields(data)
	if err != nil {
		return named{}, nil, fmt.Errorf("the envelope %s: %w", e.Schema, err)
	}
	payload, hasPayload := fields[e.PayloadField]
	switch name := string(fields[e.NameField]); {
	case !hasPayload:
		return named{}, nil, fmt.Errorf("the envelope's field %s is null", e.PayloadField)
	case name != "":
		inner, err := c.find(name)
		return named{name, inner}, payload, err
	case len(fields[e.FingerprintField]) == 0:
		return named{}, nil, errors.New("the envelope holds neither a schema's name nor a fingerprint")
	}
	inner, err := c.findByFingerprint(cmp.Or(string(fields[e.AlgorithmField]), e.Algorithm), fields[e.FingerprintField])
	if err != nil {
		return named{}, nil, err
	}
	return named{inner.Name(), inner}, payload, nil
}

func (c *Catalog) decodeEnvelope(field *record.Field) error {
	inner, payload, err := c.unwrap(field.Bytes)
	if err != nil {
		return err
	}
	if err := decodeWith(inner.Schema, inner.name, payload, field); err != nil {
		return err
	}
	field.Format = formatEnvelope
	return nil
}
