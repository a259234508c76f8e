package avro

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/google/uuid"

	"kubectl-kafka/plugins/internal/render"
)

func (r *reader) integer(t *Type, value int64) {
	if t.logical == logicalNone || r.plain {
		r.out = strconv.AppendInt(r.out, value, 10)
		return
	}
	r.out = append(r.out, '"')
	switch t.logical {
	case logicalDate:
		r.out = render.Date(r.out, value*render.SecondsPerDay)
	case logicalTime:
		r.out = render.Clock(r.out, value, t.unit)
	case logicalTimestamp:
		r.out = append(render.DateTime(r.out, 0, value, t.unit), 'Z')
	default:
		r.out = render.DateTime(r.out, 0, value, t.unit)
	}
	r.out = append(r.out, '"')
}

func (r *reader) binary(t *Type, data []byte) {
	switch {
	case r.Err != nil:
	case r.plain && t.kind == kindFixed:
		r.out = append(r.out, '[')
		for _, b := range data {
			r.out = strconv.AppendInt(render.Comma(r.out), int64(int8(b)), 10)
		}
		r.out = append(r.out, ']')
	case r.plain:
		latin1 := make([]byte, 0, 2*len(data))
		for _, b := range data {
			latin1 = utf8.AppendRune(latin1, rune(b))
		}
		r.out = render.String(r.out, string(latin1))
	case t.logical == logicalDecimal:
		r.decimal(data, int64(t.scale))
	case t.logical == logicalBigDecimal:
		parts := Cursor{Rest: data}
		if r.decimal(parts.Bytes(), parts.int()); parts.Err != nil {
			r.fail(parts.Err)
		}
	case t.logical == logicalUUID:
		r.out = render.String(r.out, uuid.UUID(data).String())
	case t.logical == logicalDuration:
		part := binary.LittleEndian.Uint32
		r.out = fmt.Appendf(r.out, `{"months":%d,"days":%d,"milliseconds":%d}`, part(data), part(data[4:]), part(data[8:]))
	default:
		r.out = render.Base64(r.out, data)
	}
}

func (r *reader) decimal(unscaled []byte, scale int64) {
	if len(unscaled) > maxDecimalBytes || scale > maxDecimalDigits || scale < -maxDecimalDigits {
		r.fail(errDecimal)
		return
	}
	r.out = render.Decimal(r.out, unscaled, int(scale))
}
