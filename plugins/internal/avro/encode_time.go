package avro

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"kubectl-kafka/plugins/internal/jsontree"
	"kubectl-kafka/plugins/internal/render"
)

var (
	yearPattern  = regexp.MustCompile(`^([+-]\d{4,9}|\d{4})(-.*)$`)
	clockPattern = regexp.MustCompile(`^(-?)(\d{1,10}):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?$`)

	timeForms = map[logicalType]struct{ layout, expected string }{
		logicalDate:           {time.DateOnly, "a date such as 2026-03-05"},
		logicalTime:           {"", "a time such as 10:15:30.120"},
		logicalTimestamp:      {time.RFC3339, "a time with a zone, such as 2026-03-05T10:15:30.120Z"},
		logicalLocalTimestamp: {"2006-01-02T15:04:05", "a time without a zone, such as 2026-03-05T10:15:30.120"},
	}
)

// parseTime returns the number that stands for a date, a time or a timestamp. It refuses to round.
func (t *Type) parseTime(value *jsontree.Value) (int64, error) {
	form := timeForms[t.logical]
	seconds, nanos, ok := parseClock(value.Text)
	if t.logical != logicalTime {
		seconds, nanos, ok = parseCalendar(value.Text, form.layout)
	}
	if !ok {
		return 0, mismatch(form.expected, value)
	}
	if t.logical == logicalDate {
		return seconds / render.SecondsPerDay, nil
	}
	nanosPerUnit := 1e9 / t.unit.PerSecond()
	if nanos%nanosPerUnit != 0 {
		return 0, mismatch(fmt.Sprintf("at most %d digits after the seconds", t.unit), value)
	}
	count := big.NewInt(seconds)
	if count.Mul(count, big.NewInt(t.unit.PerSecond())).Add(count, big.NewInt(nanos/nanosPerUnit)); !count.IsInt64() {
		return 0, mismatch("a time that fits the type long", value)
	}
	return count.Int64(), nil
}

func parseClock(text string) (seconds, nanos int64, ok bool) {
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, false
	}
	seconds = matchedNumber(parts[2])*3600 + matchedNumber(parts[3])*60 + matchedNumber(parts[4])
	nanos = matchedNumber((parts[5] + "000000000")[:9])
	if parts[1] == "-" {
		return -seconds, -nanos, true
	}
	return seconds, nanos, true
}

// parseCalendar moves the year into the range of time.Parse, which the calendar's cycle of 400 years allows.
func parseCalendar(text, layout string) (seconds, nanos int64, ok bool) {
	const cycleYears, cycleSeconds = 400, 146097 * render.SecondsPerDay
	parts := yearPattern.FindStringSubmatch(strings.Replace(text, " ", "T", 1))
	if parts == nil {
		return 0, 0, false
	}
	sinceBase := matchedNumber(parts[1]) - 2000
	moved, err := time.Parse(layout, strconv.FormatInt(2000+sinceBase%cycleYears, 10)+parts[2])
	return moved.Unix() + sinceBase/cycleYears*cycleSeconds, int64(moved.Nanosecond()), err == nil
}

// matchedNumber reads a group of the patterns above, and gives 0 for one that took no part.
func matchedNumber(digits string) int64 {
	number, _ := strconv.ParseInt(digits, 10, 64)
	return number
}
