package avro

import (
	"encoding/binary"
	"errors"
	"math"
)

// These errors are made once, because guessing meets them for nearly every schema.
var (
	errCutOff   = errors.New("the data ends too soon")
	errNumber   = errors.New("a number is too large for its type")
	errLength   = errors.New("a length is negative")
	errBoolean  = errors.New("a boolean is neither 0 nor 1")
	errIndex    = errors.New("no such enum symbol or union branch")
	errDecimal  = errors.New("a decimal is beyond the limit of 1024 bytes or a scale of 2000")
	errTrailing = errors.New("bytes are left over after the value")
)

// Cursor reads Avro's primitives. After its first error it yields zeros.
type Cursor struct {
	Rest []byte
	Err  error
}

func (c *Cursor) fail(err error) {
	if c.Err == nil {
		c.Err, c.Rest = err, nil
	}
}

// Long reads a long.
func (c *Cursor) Long() int64 {
	value, size := binary.Varint(c.Rest)
	switch {
	case size > 0:
		c.Rest = c.Rest[size:]
	case size == 0:
		c.fail(errCutOff)
	default:
		c.fail(errNumber)
	}
	return value
}

func (c *Cursor) int() int64 {
	value := c.Long()
	if value < math.MinInt32 || value > math.MaxInt32 {
		c.fail(errNumber)
		return 0
	}
	return value
}

// index reads a position among count choices. It returns false after an error.
func (c *Cursor) index(count int) (int, bool) {
	index := c.Long()
	if index < 0 || index >= int64(count) {
		c.fail(errIndex)
	}
	return int(index), c.Err == nil
}

// Take reads size bytes, or returns nil.
func (c *Cursor) Take(size int64) []byte {
	switch {
	case size < 0:
		c.fail(errLength)
	case size > int64(len(c.Rest)):
		c.fail(errCutOff)
	default:
		taken := c.Rest[:size]
		c.Rest = c.Rest[size:]
		return taken
	}
	return nil
}

// Bytes reads a length and that many bytes.
func (c *Cursor) Bytes() []byte { return c.Take(c.Long()) }

// Items yields once for each item of an array or a map, until an error.
func (c *Cursor) Items(yield func(index int) bool) {
	index := 0
	for count := c.Long(); count != 0 && c.Err == nil; count = c.Long() {
		if count < 0 {
			count = -count
			c.Long() // The block's size, which serves only to skip it.
		}
		for ; count != 0 && c.Err == nil; count-- {
			if !yield(index) {
				return
			}
			index++
		}
	}
}
