// Package schema says what the decoders need of a schema, whatever its language.
package schema

import (
	"fmt"
	"strings"
)

// Schema converts between one type's bytes and readable JSON. It is safe for concurrent use.
type Schema interface {
	// Name is the full name.
	Name() string
	// Format names the schema language.
	Format() string
	// Fields lists the fields with the names of their types.
	Fields(yield func(name, typeName string) bool)
	// Definition returns the schema as JSON.
	Definition() []byte
	// Decode renders data, all of which must belong to one value.
	Decode(data []byte) ([]byte, error)
	// Guess is Decode for data that may be anything: it returns nil unless the schema accounts for every byte.
	Guess(data []byte) []byte
	// Encode is the reverse of Decode.
	Encode(json []byte) ([]byte, error)
}

// maxPathSteps keeps the message about a deeply nested field short.
const maxPathSteps = 8

// fieldError is an error with the path to the field that caused it.
type fieldError struct {
	// steps lists the innermost first.
	steps []string
	cause error
}

// InField adds the name of a field, or an index in brackets, to the front of the path that err reports.
func InField(step string, err error) error {
	located, ok := err.(*fieldError) //nolint:errorlint // A wrapped path belongs to another value.
	if !ok {
		located = &fieldError{cause: err}
	}
	located.steps = append(located.steps, step)
	return located
}

// InItem adds the index of an array's item to the front of the path that err reports.
func InItem(index int, err error) error {
	return InField(fmt.Sprintf("[%d]", index), err)
}

func (e *fieldError) Error() string {
	var path strings.Builder
	for shown := range e.steps {
		if shown == maxPathSteps {
			path.WriteString("...")
			break
		}
		step := e.steps[len(e.steps)-1-shown]
		if shown > 0 && !strings.HasPrefix(step, "[") {
			path.WriteByte('.')
		}
		path.WriteString(step)
	}
	return fmt.Sprintf("field %s: %v", &path, e.cause)
}

func (e *fieldError) Unwrap() error { return e.cause }
