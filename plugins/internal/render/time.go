package render

import (
	"strconv"
	"time"
)

// Unit is a fraction of a second, as the number of its decimal digits.
type Unit int

// The units that times come in.
const (
	Seconds Unit = 0
	Millis  Unit = 3
	Micros  Unit = 6
	Nanos   Unit = 9
)

// SecondsPerDay ignores leap seconds, as Unix time does.
const SecondsPerDay = 24 * 60 * 60

// PerSecond is how many of the unit make a second.
func (u Unit) PerSecond() int64 {
	return [...]int64{1, 1e3, 1e6, 1e9}[u/3]
}

// Date appends, unquoted, the day of a Unix time. A year outside 0 to 9999 has a sign, as in ISO 8601.
func Date(out []byte, seconds int64) []byte {
	year, month, day := time.Unix(seconds, 0).UTC().Date()
	if year < 0 {
		out, year = append(out, '-'), -year
	} else if year > 9999 {
		out = append(out, '+')
	}
	out = append(padded(out, uint64(year), 4), '-')
	out = append(padded(out, uint64(month), 2), '-')
	return padded(out, uint64(day), 2)
}

// Clock appends, unquoted, a time since midnight. One outside the day has a sign or more than 23 hours.
func Clock(out []byte, count int64, unit Unit) []byte {
	size, perSecond := uint64(count), uint64(unit.PerSecond())
	if count < 0 {
		out, size = append(out, '-'), -size
	}
	seconds := size / perSecond
	out = append(padded(out, seconds/3600, 2), ':')
	out = append(padded(out, seconds/60%60, 2), ':')
	return Fraction(padded(out, seconds%60, 2), size%perSecond, unit)
}

// Fraction appends the part of a second, with its point.
func Fraction(out []byte, count uint64, unit Unit) []byte {
	if unit == Seconds {
		return out
	}
	return padded(append(out, '.'), count, int(unit))
}

// DateTime appends, unquoted and without a zone, the time that is count units after a Unix time in seconds.
func DateTime(out []byte, seconds, count int64, unit Unit) []byte {
	perSecond := unit.PerSecond()
	seconds, count = seconds+count/perSecond, count%perSecond
	if count < 0 {
		seconds, count = seconds-1, count+perSecond
	}
	sinceMidnight := (seconds%SecondsPerDay + SecondsPerDay) % SecondsPerDay
	return Clock(append(Date(out, seconds), 'T'), sinceMidnight*perSecond+count, unit)
}

func padded(out []byte, value uint64, width int) []byte {
	for limit := uint64(10); width > 1; limit, width = limit*10, width-1 {
		if value < limit {
			out = append(out, '0')
		}
	}
	return strconv.AppendUint(out, value, 10)
}
