package avro

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"kubectl-kafka/plugins/internal/render"
	"kubectl-kafka/plugins/internal/schema"
)

// Decode implements schema.Schema.
func (t *Type) Decode(data []byte) ([]byte, error) { return t.decode(data, style{}) }

// Guess implements schema.Schema.
func (t *Type) Guess(data []byte) []byte {
	json, _ := t.decode(data, style{guessing: true}) // Why it does not fit is of no interest.
	return json
}

// DecodePlain renders data as KafkaSnoop does: no union is wrapped, logical types keep their underlying value,
// bytes are a Latin-1 string and a fixed is an array of signed bytes.
func (t *Type) DecodePlain(data []byte) ([]byte, error) { return t.decode(data, style{plain: true}) }

// AppendNext renders the value at the cursor and passes it. The result may grow to budget bytes.
func (t *Type) AppendNext(out []byte, cursor *Cursor, budget int) []byte {
	r := reader{Cursor: *cursor, out: out, budget: budget}
	r.value(t)
	*cursor = r.Cursor
	return r.out
}

// ByteFields returns the content of those of a record's fields that hold a string, an enum, bytes or a fixed.
func (t *Type) ByteFields(data []byte) (map[string][]byte, error) {
	contents := make(map[string][]byte, len(t.fields))
	r := reader{Cursor: Cursor{Rest: data}, budget: render.Budget(len(data))}
	for _, f := range t.fields {
		typ := f.typ
		if typ.kind == kindUnion {
			if index, ok := r.index(len(typ.branches)); ok {
				typ = typ.branches[index].typ
			}
		}
		switch typ.kind {
		case kindBytes, kindString:
			contents[f.name] = r.Bytes()
		case kindFixed:
			contents[f.name] = r.Take(int64(typ.size))
		case kindEnum:
			if index, ok := r.index(len(typ.symbols)); ok {
				contents[f.name] = []byte(typ.source.Member("symbols").Children[index].Text)
			}
		default:
			r.value(typ)
		}
		if r.Err != nil {
			return nil, schema.InField(f.name, r.Err)
		}
	}
	return contents, r.finish()
}

// IsByteField reports whether ByteFields can return the field of this name, which the record has.
func (t *Type) IsByteField(name string) bool { return t.fields[t.positions[name]].typ.canHoldBytes() }

func (t *Type) canHoldBytes() bool {
	return t.kind == kindBytes || t.kind == kindString || t.kind == kindFixed || t.kind == kindEnum ||
		slices.ContainsFunc(t.branches, func(b branch) bool { return b.typ.canHoldBytes() })
}

type style struct {
	plain bool
	// guessing saves the cost of saying where an error is.
	guessing bool
}

// reader turns bytes into JSON in one pass.
type reader struct {
	Cursor
	style
	out           []byte
	budget, depth int
}

func (t *Type) decode(data []byte, style style) ([]byte, error) {
	return render.Build(func(out []byte) ([]byte, error) {
		r := reader{Cursor: Cursor{Rest: data}, style: style, out: out, budget: render.Budget(len(data))}
		r.value(t)
		return r.out, r.finish()
	})
}

func (r *reader) finish() error {
	if len(r.Rest) > 0 {
		return errTrailing
	}
	return r.Err
}

func (r *reader) value(t *Type) {
	if len(r.out) > r.budget {
		r.fail(render.ErrTooLarge)
		return
	}
	switch t.kind {
	case kindNull:
		r.out = append(r.out, "null"...)
	case kindBoolean:
		if b := r.Take(1); b != nil && b[0] <= 1 {
			r.out = strconv.AppendBool(r.out, b[0] == 1)
		} else {
			r.fail(errBoolean)
		}
	case kindInt:
		r.integer(t, r.int())
	case kindLong:
		r.integer(t, r.Long())
	case kindFloat:
		if b := r.Take(4); r.Err == nil {
			r.out = render.Float(r.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), 32)
		}
	case kindDouble:
		if b := r.Take(8); r.Err == nil {
			r.out = render.Float(r.out, math.Float64frombits(binary.LittleEndian.Uint64(b)), 64)
		}
	case kindBytes:
		r.binary(t, r.Bytes())
	case kindFixed:
		r.binary(t, r.Take(int64(t.size)))
	case kindString:
		r.text()
	case kindEnum:
		if index, ok := r.index(len(t.symbols)); ok {
			r.out = append(r.out, t.symbols[index]...)
		}
	case kindUnion:
		if index, ok := r.index(len(t.branches)); ok {
			r.branch(&t.branches[index])
		}
	case kindRecord:
		r.record(t)
	case kindArray, kindMap:
		r.collection(t)
	}
}

func (r *reader) text() {
	var err error
	if r.out, err = render.Text(r.out, r.Bytes()); err != nil {
		r.fail(err)
	}
}

func (r *reader) open(bracket byte) bool {
	if r.depth++; r.depth > render.MaxDepth {
		r.fail(render.ErrTooDeep)
	}
	r.out = append(r.out, bracket)
	return r.Err == nil
}

func (r *reader) close(bracket byte) {
	r.depth--
	r.out = append(r.out, bracket)
}

func (r *reader) branch(b *branch) {
	start := len(r.out)
	if b.wrapped && !r.plain {
		if r.open('{') {
			r.out = append(r.out[:start], b.opening...)
			r.value(b.typ)
			r.close('}')
		}
		return
	}
	r.value(b.typ)
	if b.wrappedIfText && !r.plain && r.Err == nil && r.out[start] == '"' {
		r.out = append(slices.Insert(r.out, start, []byte(b.opening)...), '}')
	}
}

func (r *reader) record(t *Type) {
	if !r.open('{') {
		return
	}
	for i := range t.fields {
		f := &t.fields[i]
		r.out = append(r.out, f.key...)
		if r.value(f.typ); r.Err != nil {
			if !r.guessing {
				r.Err = schema.InField(f.name, r.Err)
			}
			return
		}
	}
	r.close('}')
}

func (r *reader) collection(t *Type) {
	brackets := "[]"
	if t.kind == kindMap {
		brackets = "{}"
	}
	if !r.open(brackets[0]) {
		return
	}
	for index := range r.Items {
		if index > 0 {
			r.out = append(r.out, ',')
		}
		if t.kind == kindMap {
			r.text()
			r.out = append(r.out, ':')
		}
		if r.value(t.items); r.Err != nil && !r.guessing {
			r.Err = schema.InItem(index, r.Err)
		}
	}
	r.close(brackets[1])
}
