package avro

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"

	library "github.com/twmb/avro"

	"kubectl-kafka/plugins/internal/jsontree"
	"kubectl-kafka/plugins/internal/render"
)

// The fingerprint algorithms that have a part in a format, by Java's names.
const (
	CRC64  = "CRC-64-AVRO"
	SHA256 = "SHA-256"
)

var digests = map[string]func() hash.Hash{
	CRC64:      func() hash.Hash { return library.NewRabin() },
	"MD5":      md5.New,
	"SHA-1":    sha1.New,
	"SHA-224":  sha256.New224,
	SHA256:     sha256.New,
	"SHA-384":  sha512.New384,
	"SHA-512":  sha512.New,
	"SHA3-256": func() hash.Hash { return sha3.New256() },
	"SHA3-512": func() hash.Hash { return sha3.New512() },
}

// Algorithm returns the proper name of a fingerprint algorithm, whose case and hyphens Java ignores in part.
func Algorithm(name string) (string, error) {
	for known := range digests {
		if strings.EqualFold(known, name) || strings.EqualFold(strings.ReplaceAll(known, "-", ""), name) {
			return known, nil
		}
	}
	return "", fmt.Errorf("unknown fingerprint algorithm %q: use SHA-256, MD5, CRC-64-AVRO, SHA-1 or another SHA", name)
}

// Fingerprint digests the Parsing Canonical Form with an algorithm that Algorithm returned.
func (t *Type) Fingerprint(algorithm string) []byte {
	digest := digests[algorithm]()
	digest.Write((&printer{canonical: true, seen: map[*Type]bool{}}).print(nil, t, ""))
	sum := digest.Sum(nil)
	if algorithm == CRC64 {
		slices.Reverse(sum)
	}
	return sum
}

// Definition returns the schema as JSON that stands alone, with its references inlined.
func (t *Type) Definition() []byte {
	return (&printer{seen: map[*Type]bool{}}).print(nil, t, "")
}

// printer writes a schema, each named type in full where it first occurs.
type printer struct {
	canonical bool
	seen      map[*Type]bool
}

func (p *printer) print(out []byte, t *Type, namespace string) []byte {
	switch {
	case t.kind == kindUnion:
		out = append(out, '[')
		for _, b := range t.branches {
			out = p.print(render.Comma(out), b.typ, namespace)
		}
		return append(out, ']')
	case p.seen[t], t.kind <= kindString && (p.canonical || t.source.Kind == jsontree.String):
		return render.String(out, t.Name())
	}
	out = append(out, '{')
	if t.name != "" {
		p.seen[t] = true
		out = p.printName(out, t.name, namespace)
		namespace = namespaceOf(t.name)
	}
	out = render.String(render.Key(out, "type"), t.Kind())
	switch t.kind {
	case kindRecord:
		out = append(render.Key(out, "fields"), '[')
		for _, f := range t.fields {
			out = render.String(append(render.Comma(out), `{"name":`...), f.name)
			out = p.closeObject(p.print(render.Key(out, "type"), f.typ, namespace), f.source)
		}
		out = append(out, ']')
	case kindEnum:
		out = fmt.Appendf(render.Key(out, "symbols"), "[%s]", strings.Join(t.symbols, ","))
	case kindFixed:
		out = strconv.AppendInt(render.Key(out, "size"), int64(t.size), 10)
	case kindArray:
		out = p.print(render.Key(out, "items"), t.items, namespace)
	case kindMap:
		out = p.print(render.Key(out, "values"), t.items, namespace)
	}
	return p.closeObject(out, t.source)
}

func (p *printer) printName(out []byte, name, enclosing string) []byte {
	own := namespaceOf(name)
	if p.canonical {
		return render.String(render.Key(out, "name"), name)
	}
	out = render.String(render.Key(out, "name"), strings.TrimPrefix(name, own+"."))
	if own == enclosing {
		return out
	}
	return render.String(render.Key(out, "namespace"), own)
}

// closeObject adds the attributes that the canonical form leaves out.
func (p *printer) closeObject(out []byte, source *jsontree.Value) []byte {
	printed := []string{"name", "namespace", "type", "fields", "symbols", "size", "items", "values"}
	for i := 0; !p.canonical && i < len(source.Children); i++ {
		if member := &source.Children[i]; !slices.Contains(printed, member.Name) {
			out = member.Append(render.Key(out, member.Name))
		}
	}
	return append(out, '}')
}
