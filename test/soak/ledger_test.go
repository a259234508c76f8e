package soak

import (
	"strings"
	"testing"
)

func TestLedgerTellsEachKindOfDamage(t *testing.T) {
	type sighting struct {
		number int
		offset int64
	}
	for name, test := range map[string]struct {
		seen      []sighting
		mayReread bool
		want      string
	}{
		"all is well":                   {seen: []sighting{{0, 0}, {1, 1}, {2, 2}}},
		"lost in the middle":            {seen: []sighting{{0, 0}, {2, 2}}, want: "Number:1} was lost"},
		"lost at the end":               {seen: []sighting{{0, 0}, {1, 1}}, want: "Number:2} was lost"},
		"read twice":                    {seen: []sighting{{0, 0}, {1, 1}, {1, 1}, {2, 2}}, want: "Number:1} was repeated"},
		"read twice by a group":         {seen: []sighting{{0, 0}, {1, 1}, {0, 0}, {1, 1}, {2, 2}}, mayReread: true},
		"stored twice, seen by a group": {seen: []sighting{{0, 0}, {1, 1}, {2, 2}, {2, 3}}, mayReread: true, want: "Number:2} was repeated"},
		"reordered":                     {seen: []sighting{{0, 0}, {2, 2}, {1, 1}}, want: "Number:1} was reordered"},
		"at another offset":             {seen: []sighting{{0, 0}, {1, 1}, {2, 5}}, want: "acknowledged at offset 2 and read at 5"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger()
			l.addReader("reader", test.mayReread)
			for offset := range int64(3) {
				l.acknowledge(l.nextMark(stream{}), offset)
			}
			for _, s := range test.seen {
				l.see("reader", mark{Number: s.number}, s.offset)
			}
			_, violations := l.audit()
			if got := strings.Join(violations, "\n"); !strings.Contains(got, test.want) || test.want == "" && got != "" {
				t.Errorf("the violations are %q, want %q", got, test.want)
			}
		})
	}
}

func TestLedgerTellsALeakedAddress(t *testing.T) {
	l := newLedger()
	l.isLocal("127.0.0.1:50001")
	l.isLocal("my-cluster-broker-0.kafka.svc:9092")
	if _, violations := l.audit(); len(violations) != 1 || !strings.Contains(violations[0], "kafka.svc:9092 leaked") {
		t.Errorf("the violations are %q", violations)
	}
}
