package output

import (
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"
)

type escaping int

const (
	oneLine escaping = iota
	// keepLayout leaves line feeds and tabs.
	keepLayout
	// escapeJSON writes only escapes that JSON has, so that JSON text keeps its meaning.
	escapeJSON
)

// Printable returns text on one line, with escapes for everything that a terminal would obey.
func Printable(text string) string { return string(appendEscaped(nil, []byte(text), oneLine)) }

// PrintableLines is Printable for text whose line feeds and tabs are its layout.
func PrintableLines(text string) string { return string(appendEscaped(nil, []byte(text), keepLayout)) }

func appendEscaped(dst, text []byte, mode escaping) []byte {
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && text[plain] >= ' ' && text[plain] <= '~' {
			plain++
		}
		if dst, text = append(dst, text[:plain]...), text[plain:]; len(text) == 0 {
			break
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == utf8.RuneError && size == 1:
			dst = fmt.Appendf(dst, `\x%02x`, text[0])
		case !obeyed(r), mode == keepLayout && (r == '\n' || r == '\t'):
			dst = append(dst, text[:size]...)
		case mode == escapeJSON:
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			quoted := strconv.QuoteRuneToASCII(r)
			dst = append(dst, quoted[1:len(quoted)-1]...)
		}
		text = text[size:]
	}
	return dst
}

func obeyed(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
