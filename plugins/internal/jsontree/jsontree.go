// Package jsontree holds a JSON value with its members in order and its numbers as written.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"kubectl-kafka/plugins/internal/render"
)

// Kind is one of JSON's types.
type Kind uint8

// The kinds. The zero Value is null.
const (
	Null Kind = iota
	Boolean
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// Value is a JSON value.
type Value struct {
	Kind Kind
	// Name is set on the members of an object.
	Name string
	// Text is a string's content, or a number or boolean as written.
	Text string
	// Children are an array's items or an object's members.
	Children []Value
}

// Member returns the last member of that name, or nil.
func (v *Value) Member(name string) *Value {
	for i := len(v.Children) - 1; i >= 0 && v.Kind == Object; i-- {
		if v.Children[i].Name == name {
			return &v.Children[i]
		}
	}
	return nil
}

// MemberText returns the Text of a member, or "" if there is none.
func (v *Value) MemberText(name string) string {
	if member := v.Member(name); member != nil {
		return member.Text
	}
	return ""
}

// Parse reads exactly one value.
func Parse(text []byte, options ...jsontext.Options) (*Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), options...)
	var root Value
	err := root.read(decoder)
	if err == nil {
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return &root, nil
		}
		err = errors.New("more follows the value")
	}
	offset := decoder.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
		if errors.Is(err, jsontext.ErrDuplicateName) {
			err = fmt.Errorf("the member %q is repeated", syntax.JSONPointer.LastToken())
		}
	} else if errors.Is(err, io.EOF) {
		return nil, errors.New("not JSON: it is empty")
	}
	before := text[:min(int(offset), len(text))]
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	return nil, fmt.Errorf("not JSON at %d:%d: %w", line, column, err)
}

func (v *Value) read(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case 't', 'f':
		v.Kind, v.Text = Boolean, token.String()
	case '0':
		v.Kind, v.Text = Number, token.String()
	case '"':
		v.Kind, v.Text = String, token.String()
	case '[':
		v.Kind = Array
		return v.readChildren(decoder, ']')
	case '{':
		v.Kind = Object
		return v.readChildren(decoder, '}')
	}
	return nil
}

func (v *Value) readChildren(decoder *jsontext.Decoder, closing jsontext.Kind) error {
	if decoder.StackDepth() > render.MaxDepth {
		return render.ErrTooDeep
	}
	for decoder.PeekKind() != closing {
		var child Value
		if v.Kind == Object {
			name, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			child.Name = name.String()
		}
		if err := child.read(decoder); err != nil {
			return err
		}
		v.Children = append(v.Children, child)
	}
	_, err := decoder.ReadToken()
	return err
}

// Append appends v as compact JSON.
func (v *Value) Append(out []byte) []byte {
	switch v.Kind {
	case Null:
		return append(out, "null"...)
	case String:
		return render.String(out, v.Text)
	case Array:
		out = append(out, '[')
		for i := range v.Children {
			out = v.Children[i].Append(render.Comma(out))
		}
		return append(out, ']')
	case Object:
		out = append(out, '{')
		for i := range v.Children {
			out = v.Children[i].Append(render.Key(out, v.Children[i].Name))
		}
		return append(out, '}')
	default:
		return append(out, v.Text...)
	}
}
