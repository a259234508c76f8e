package localschemas

import (
	"fmt"

	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/avro"
)

// Choice narrows Payloads to one schema, by its name or else by its fingerprint.
type Choice struct {
	Schema      string
	Fingerprint []byte
	// Algorithm is SHA-256 by default.
	Algorithm string
}

// Payload is one reading of some bytes.
type Payload struct {
	Schema string
	JSON   []byte
}

// Payloads reads data as KafkaSnoop does, and in its rendering of Avro: through the envelope if there is one,
// else by the chosen schema, else by every schema that fits. Unlike Decode, it also guesses at text.
func (c *Catalog) Payloads(data []byte, choice Choice) ([]Payload, error) {
	readers, data, err := c.readersOf(data, choice)
	if err != nil {
		return nil, err
	}
	payloads := make([]Payload, len(readers))
	for i, reader := range readers {
		decode := reader.Decode
		if t, isAvro := reader.Schema.(*avro.Type); isAvro {
			decode = t.DecodePlain
		}
		payloads[i].Schema = reader.name
		if payloads[i].JSON, err = decode(data); err != nil {
			return nil, fmt.Errorf("%s: %w", reader.name, err)
		}
	}
	return payloads, nil
}

func (c *Catalog) readersOf(data []byte, choice Choice) (readers []named, message []byte, err error) {
	switch {
	case c.envelope != nil:
		inner, payload, err := c.unwrap(data)
		return []named{inner}, payload, err
	case choice.Schema != "":
		s, err := c.find(choice.Schema)
		return []named{{choice.Schema, s}}, data, err
	case len(choice.Fingerprint) > 0:
		t, err := c.findByFingerprint(choice.Algorithm, choice.Fingerprint)
		if err != nil {
			return nil, nil, err
		}
		return []named{{t.Name(), t}}, data, nil
	}
	fits, err := c.fitting(data)
	for _, fit := range fits {
		readers = append(readers, fit.named)
	}
	return readers, data, err
}

// HasPayloads reports whether Decode read the field in a way that Payloads can repeat.
func HasPayloads(field *record.Field) bool {
	return field.Format == formatPayloads || field.Format == formatEnvelope || Encodes(field) && field.SchemaID == ""
}
