package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"

	"kubectl-kafka/plugins/internal/jsontree"
	"kubectl-kafka/plugins/internal/render"
	"kubectl-kafka/plugins/internal/schema"
)

// dialect is one of the ways to write an Avro value as JSON.
type dialect uint8

const (
	// readable is what Decode writes.
	readable dialect = iota
	// standard is Avro's JSON encoding: bytes are Latin-1, logical types have no form and unions are wrapped.
	standard
	// defaults is how a schema gives a default: like standard, but unions are bare.
	defaults
)

// Encode implements schema.Schema. A field that is left out takes its default; an unknown one is an error.
func (t *Type) Encode(json []byte) ([]byte, error) { return t.encode(json, readable) }

// EncodeStandard turns Avro's own JSON encoding into the binary one.
func (t *Type) EncodeStandard(json []byte) ([]byte, error) { return t.encode(json, standard) }

type writer struct {
	out     []byte
	dialect dialect
	depth   int
	// budget counts values and bytes, since defaults that hold defaults can multiply.
	budget int
}

func (t *Type) encode(json []byte, dialect dialect) ([]byte, error) {
	value, err := jsontree.Parse(json)
	if err != nil {
		return nil, err
	}
	w := writer{out: make([]byte, 0, len(json)/2), dialect: dialect, budget: render.Budget(len(json))}
	if err := w.value(t, value); err != nil {
		return nil, err
	}
	return w.out, nil
}

func (w *writer) long(value int64) { w.out = binary.AppendVarint(w.out, value) }

func (w *writer) text(text string) {
	w.long(int64(len(text)))
	w.out = append(w.out, text...)
}

func mismatch(expected string, value *jsontree.Value) error {
	const maxShown = 60
	if value.Kind == jsontree.Array || value.Kind == jsontree.Object || len(value.Text) > maxShown {
		return fmt.Errorf("expected %s, not %v", expected, value.Kind)
	}
	return fmt.Errorf("expected %s, not %s", expected, value.Append(nil))
}

func (w *writer) value(t *Type, value *jsontree.Value) error {
	if w.budget--; w.budget < len(w.out) {
		return render.ErrTooLarge
	}
	switch t.kind {
	case kindInt, kindLong:
		return w.integer(t, value)
	case kindFloat, kindDouble:
		return w.float(t, value)
	case kindBytes, kindFixed:
		return w.binary(t, value)
	case kindUnion:
		return w.union(t, value)
	}
	if value.Kind != t.shape() {
		return mismatch(t.shape().String(), value)
	}
	switch t.kind {
	case kindBoolean:
		w.out = append(w.out, 0)
		if value.Text == "true" {
			w.out[len(w.out)-1] = 1
		}
	case kindString:
		w.text(value.Text)
	case kindEnum:
		index, known := t.positions[value.Text]
		if !known {
			return fmt.Errorf("%s has no symbol %.60q%s", t.name, value.Text, schema.Suggest(value.Text, maps.Keys(t.positions)))
		}
		w.long(int64(index))
	case kindRecord, kindArray, kindMap:
		if w.depth++; w.depth > render.MaxDepth {
			return render.ErrTooDeep
		}
		defer func() { w.depth-- }()
		if t.kind == kindRecord {
			return w.record(t, value)
		}
		return w.collection(t, value)
	}
	return nil
}

func (w *writer) float(t *Type, value *jsontree.Value) error {
	bitSize := 64
	if t.kind == kindFloat {
		bitSize = 32
	}
	number, err := strconv.ParseFloat(value.Text, bitSize)
	if err != nil {
		return mismatch("a "+t.Kind(), value)
	}
	if math.IsNaN(number) {
		number = math.Float64frombits(0x7ff8 << 48) // The NaN that Java writes.
	}
	if t.kind == kindFloat {
		w.out = binary.LittleEndian.AppendUint32(w.out, math.Float32bits(float32(number)))
	} else {
		w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(number))
	}
	return nil
}

func (w *writer) record(t *Type, object *jsontree.Value) error {
	values := make([]*jsontree.Value, len(t.fields))
	for i := range object.Children {
		member := &object.Children[i]
		index, known := t.positions[member.Name]
		if !known {
			return fmt.Errorf("%s has no field %.60q%s", t.name, member.Name, schema.Suggest(member.Name, maps.Keys(t.positions)))
		}
		values[index] = member
	}
	for i := range t.fields {
		if err := w.field(&t.fields[i], values[i]); err != nil {
			return schema.InField(t.fields[i].name, err)
		}
	}
	return nil
}

func (w *writer) field(f *field, value *jsontree.Value) error {
	if value != nil {
		return w.value(f.typ, value)
	}
	if f.defaultValue == nil {
		return errors.New("it is missing and has no default")
	}
	outer := w.dialect
	w.dialect = defaults
	err := w.value(f.typ, f.defaultValue)
	w.dialect = outer
	if err != nil && outer != defaults {
		return fmt.Errorf("it is missing and its default is invalid: %w", err)
	}
	return err
}

func (w *writer) collection(t *Type, value *jsontree.Value) error {
	if len(value.Children) > 0 {
		w.long(int64(len(value.Children)))
	}
	for i := range value.Children {
		child := &value.Children[i]
		if t.kind == kindMap {
			w.text(child.Name)
		}
		if err := w.value(t.items, child); err != nil {
			if t.kind == kindMap {
				return schema.InField(child.Name, err)
			}
			return schema.InItem(i, err)
		}
	}
	w.long(0)
	return nil
}
