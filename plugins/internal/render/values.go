package render

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrNotUTF8 is what Text fails with.
var ErrNotUTF8 = errors.New("a string is not UTF-8")

// Text appends a string that must be UTF-8.
func Text(out, text []byte) ([]byte, error) {
	out, err := jsontext.AppendQuote(out, text)
	if err != nil {
		return out, ErrNotUTF8
	}
	return out, nil
}

// String appends a string, with U+FFFD for whatever is not UTF-8.
func String(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // The error only reports that replacement.
	return out
}

// Key appends the name of an object's member and its colon.
func Key(out []byte, name string) []byte {
	return append(String(Comma(out), name), ':')
}

// Comma appends a comma unless out ends where an object or an array begins.
func Comma(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

// Base64 appends bytes as a string.
func Base64(out, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(out, '"'), data), '"')
}

// Float appends the shortest number that reads back as value, or a string for the three values that JSON lacks.
func Float(out []byte, value float64, bitSize int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(out, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(out, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(out, value, 'e', -1, bitSize)
	default:
		return strconv.AppendFloat(out, value, 'f', -1, bitSize)
	}
}

// Decimal appends a big-endian two's complement integer, divided by ten to the power of scale, with every digit.
func Decimal(out, unscaled []byte, scale int) []byte {
	var small [24]byte
	digits := appendSigned(small[:0], unscaled)
	if digits[0] == '-' {
		out, digits = append(out, '-'), digits[1:]
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(out, digits...)
	case scale < 0:
		return strconv.AppendInt(append(append(out, digits...), 'e'), int64(-scale), 10)
	case whole > 0:
		return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(append(append(out, "0."...), strings.Repeat("0", -whole)...), digits...)
	}
}

func appendSigned(out, bigEndian []byte) []byte {
	negative := len(bigEndian) > 0 && bigEndian[0] >= 0x80
	if len(bigEndian) > 8 {
		value := new(big.Int).SetBytes(bigEndian)
		if negative {
			value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
		}
		return value.Append(out, 10)
	}
	var value int64
	if negative {
		value = -1
	}
	for _, b := range bigEndian {
		value = value<<8 | int64(b)
	}
	return strconv.AppendInt(out, value, 10)
}
