package avro

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/charmap"

	"kubectl-kafka/plugins/internal/jsontree"
)

func (w *writer) integer(t *Type, value *jsontree.Value) error {
	var number int64
	var err error
	if t.logical != logicalNone && value.Kind == jsontree.String {
		if number, err = t.parseTime(value); err != nil {
			return err
		}
	} else if number, err = strconv.ParseInt(value.Text, 10, 64); err != nil {
		whole, err := scaled(value, 0)
		if err != nil || !whole.IsInt64() {
			return mismatch("a whole number that fits the type "+t.Kind(), value)
		}
		number = whole.Int64()
	}
	if t.kind == kindInt && (number < math.MinInt32 || number > math.MaxInt32) {
		return mismatch("a value that fits the type int", value)
	}
	w.long(number)
	return nil
}

func (w *writer) binary(t *Type, value *jsontree.Value) error {
	data, err := w.binaryContent(t, value)
	switch {
	case err != nil:
		return err
	case t.kind == kindBytes:
		w.long(int64(len(data)))
	case len(data) != t.size:
		return fmt.Errorf("%s holds %d bytes, not %d", t.name, t.size, len(data))
	}
	w.out = append(w.out, data...)
	return nil
}

func (w *writer) binaryContent(t *Type, value *jsontree.Value) ([]byte, error) {
	isString := value.Kind == jsontree.String
	switch {
	case w.dialect != readable && isString:
		return charmap.ISO8859_1.NewEncoder().Bytes([]byte(value.Text))
	case t.logical == logicalDecimal:
		return t.decimalBytes(value)
	case t.logical == logicalBigDecimal:
		unscaled, scale, err := parseDecimal(value)
		if err != nil {
			return nil, err
		}
		var parts writer
		parts.text(string(twosComplement(unscaled, 0)))
		parts.long(int64(scale))
		return parts.out, nil
	case t.logical == logicalDuration:
		return durationBytes(value)
	case t.logical == logicalUUID:
		if id, err := uuid.Parse(value.Text); err == nil && isString {
			return id[:], nil
		}
		return nil, mismatch("a UUID", value)
	}
	if data, err := base64.StdEncoding.DecodeString(value.Text); err == nil && isString {
		return data, nil
	}
	return nil, mismatch("bytes in base64", value)
}

func (t *Type) decimalBytes(value *jsontree.Value) ([]byte, error) {
	unscaled, err := scaled(value, t.scale)
	if err != nil {
		return nil, err
	}
	if len(strings.TrimPrefix(unscaled.String(), "-")) > t.precision {
		return nil, mismatch(fmt.Sprintf("at most %d digits before the point", t.precision-t.scale), value)
	}
	return twosComplement(unscaled, min(t.size, maxDecimalBytes)), nil
}

// parseDecimal reads a number, or a string that holds one, as unscaled / 10^scale.
func parseDecimal(value *jsontree.Value) (unscaled *big.Int, scale int, err error) {
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToLower(value.Text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, err := strconv.ParseInt(exponentText, 10, 32)
	if hasExponent && err != nil || strings.ContainsAny(fraction, "+-") {
		return nil, 0, mismatch("a decimal number", value)
	}
	scale = len(fraction) - int(exponent)
	if len(mantissa) > 3*maxDecimalBytes || scale > maxDecimalDigits || scale < -maxDecimalDigits {
		return nil, 0, errDecimal
	}
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok {
		return nil, 0, mismatch("a decimal number", value)
	}
	return unscaled, scale, nil
}

// scaled returns value * 10^scale, and refuses to round.
func scaled(value *jsontree.Value, scale int) (*big.Int, error) {
	unscaled, written, err := parseDecimal(value)
	if err != nil {
		return nil, err
	}
	factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(scale-written, written-scale))), nil)
	if written <= scale {
		return unscaled.Mul(unscaled, factor), nil
	}
	if _, rest := unscaled.QuoRem(unscaled, factor, new(big.Int)); rest.Sign() != 0 {
		return nil, mismatch(fmt.Sprintf("at most %d digits after the point", scale), value)
	}
	return unscaled, nil
}

// twosComplement returns value in as few big-endian bytes as it needs, and at least size.
func twosComplement(value *big.Int, size int) []byte {
	magnitude := value
	if value.Sign() < 0 {
		magnitude = new(big.Int).Not(value)
	}
	data := magnitude.FillBytes(make([]byte, max(size, magnitude.BitLen()/8+1)))
	for i := 0; value.Sign() < 0 && i < len(data); i++ {
		data[i] = ^data[i]
	}
	return data
}

func durationBytes(value *jsontree.Value) ([]byte, error) {
	var data []byte
	for _, name := range []string{"months", "days", "milliseconds"} {
		part, err := strconv.ParseUint(value.MemberText(name), 10, 32)
		if err != nil || len(value.Children) != 3 {
			return nil, errors.New(`expected a duration such as {"months":0,"days":1,"milliseconds":0}`)
		}
		data = binary.LittleEndian.AppendUint32(data, uint32(part))
	}
	return data, nil
}
