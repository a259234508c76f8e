package localschemas

import (
	"strings"

	"kubectl-kafka/plugins/internal/avro"
)

// Description sums up a schema in KafkaSnoop's terms.
type Description struct {
	// Name is the full name, and Format is avro or protobuf.
	Name, Format string
	// Type is RECORD, ENUM and so on, or MESSAGE.
	Type string
	// SHA256 is an Avro schema's fingerprint.
	SHA256 []byte
	// Fields holds items such as "item[string]".
	Aliases, Fields []string
}

// Len is the number of names.
func (c *Catalog) Len() int { return len(c.byName) }

// Describe lists the schemas by name.
func (c *Catalog) Describe() []Description {
	descriptions := []Description{}
	for _, entry := range c.all {
		if c.byName[entry.name] != entry.Schema {
			continue
		}
		d := Description{Name: entry.name, Format: entry.Format(), Type: "MESSAGE", Aliases: []string{}, Fields: []string{}}
		if t, isAvro := entry.Schema.(*avro.Type); isAvro {
			d.Type, d.SHA256, d.Aliases = strings.ToUpper(t.Kind()), t.Fingerprint(avro.SHA256), t.Aliases()
		}
		for name, typeName := range entry.Fields {
			d.Fields = append(d.Fields, name+"["+typeName+"]")
		}
		descriptions = append(descriptions, d)
	}
	return descriptions
}

// Definition returns an Avro schema with its references inlined, or a message's descriptor, as JSON.
func (c *Catalog) Definition(name string) ([]byte, error) {
	s, err := c.find(name)
	if err != nil {
		return nil, err
	}
	return s.Definition(), nil
}
