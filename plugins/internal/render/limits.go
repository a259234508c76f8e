// Package render appends exact, readable JSON for the values that schemas share, within common limits.
package render

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
)

// MaxDepth is how deeply a value may nest.
const MaxDepth = 500

// What a value that passes a limit is refused with.
var (
	ErrTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	ErrTooLarge = errors.New("expands beyond the limit (1 MiB plus 256 times its size, at most 128 MiB)")
)

// Budget is the most JSON that size bytes may expand to. Items that take no bytes could otherwise fill the memory.
func Budget(size int) int {
	return min(1<<20+256*size, 128<<20)
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Build lets write append to a reused buffer and returns a copy of the result, so that success costs one
// allocation and failure none. write returns its buffer also when it fails.
func Build(write func(out []byte) ([]byte, error)) (result []byte, err error) {
	const maxKept = 1 << 20
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	out, err := write((*buffer)[:0])
	if cap(out) <= maxKept {
		*buffer = out
	}
	switch {
	case err != nil:
		return nil, err
	case cap(out) > maxKept:
		return out, nil
	default:
		return bytes.Clone(out), nil
	}
}
