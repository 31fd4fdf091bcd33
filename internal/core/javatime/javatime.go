// Package javatime is the language's date types, which read, count and print as Java's do.
//
// All but Period are seconds and nanoseconds: since 1970 in UTC, or for a Duration in
// all. So they share one representation, one order and one hash, and a
// Duration may span far more than the 292 years of Go's. A local value is kept
// as if it were in UTC: a LocalTime on the first day of 1970, a YearMonth as its first day.
package javatime

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/value"
)

// A Class is a date type. Classes are bits, so that several make a set.
type Class uint16

// The classes.
const (
	LocalDate Class = 1 << iota
	Instant
	Duration
	Date
	LocalDateTime
	LocalTime
	YearMonth
	OffsetDateTime
	ZonedDateTime
)

// Sets of classes.
const (
	Zoned     = OffsetDateTime | ZonedDateTime
	Moments   = Instant | Date | Zoned
	WithDay   = LocalDate | LocalDateTime | Zoned
	WithMonth = WithDay | YearMonth
	WithClock = LocalTime | LocalDateTime | Zoned
	Temporal  = WithMonth | LocalTime | Instant
)

var classNames = [...]string{
	"LocalDate", "Instant", "Duration", "Date", "LocalDateTime", "LocalTime", "YearMonth", "OffsetDateTime", "ZonedDateTime",
}

// String names a set of classes for a message: "a LocalDate or an Instant".
func (c Class) String() string {
	var names []string
	for i, name := range classNames {
		switch {
		case c>>i&1 == 0:
		case name[0] == 'I' || name[0] == 'O':
			names = append(names, "an "+name)
		default:
			names = append(names, "a "+name)
		}
	}
	return strings.Join(names, " or ")
}

// Lengths of time, in seconds.
const (
	Minute = 60
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// MaxYear is the last year, and its negative the first.
const MaxYear = 999_999_999

// Size is the bytes of a Time.
const Size = 24

// A Time is a value of any of the classes.
type Time struct {
	Seconds int64
	Nanos   int32 // after Seconds, so never negative
	Class   Class
	Zone    *Zone // nil unless the class is Zoned
}

// localDateOf returns a day, if there is one.
func localDateOf(year, month, day int) (Time, bool) {
	if year < -MaxYear || year > MaxYear || month < 1 || month > 12 || day < 1 || day > 31 {
		return Time{}, false
	}
	d := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return Time{Class: LocalDate, Seconds: d.Unix()}, day <= 28 || d.Day() == day
}

// OfMillis returns the moment so many milliseconds into 1970.
func OfMillis(class Class, ms int64) Time {
	d := time.UnixMilli(ms)
	return Time{Class: class, Seconds: d.Unix(), Nanos: int32(d.Nanosecond())}
}

// Between returns the Duration from start to end.
func Between(start, end Time) Time {
	d := Time{Class: Duration, Seconds: end.Seconds - start.Seconds, Nanos: end.Nanos - start.Nanos}
	if d.Nanos < 0 {
		d.Seconds, d.Nanos = d.Seconds-1, d.Nanos+1e9
	}
	return d
}

// InRange reports whether t is within the years that there are, or is a Duration that might lie between two.
func (t Time) InRange() bool {
	const first, last = -365_243_219_162 * Day, 365_241_780_472*Day - 1
	if t.Class == Duration {
		return first-last <= t.Seconds && t.Seconds <= last-first
	}
	return first <= t.Seconds && t.Seconds <= last
}

// UTC returns a moment, or the start of a LocalDate.
func (t Time) UTC() time.Time { return time.Unix(t.Seconds, int64(t.Nanos)).UTC() }

// TowardZero returns t as seconds and nanoseconds of the same sign.
func (t Time) TowardZero() (seconds, nanos int64) {
	if t.Seconds < 0 && t.Nanos > 0 {
		return t.Seconds + 1, int64(t.Nanos) - 1e9
	}
	return t.Seconds, int64(t.Nanos)
}

// TypeName implements value.Object.
func (t Time) TypeName() string {
	if t.Class == Date {
		return "java.util.Date"
	}
	return "java.time." + classNames[bits.TrailingZeros16(uint16(t.Class))]
}

// Print implements value.Object.
func (t Time) Print() (prefix, text, suffix string) {
	switch t.Class {
	case LocalDate:
		text = t.dayText()
	case Duration:
		text = t.durationText()
	case YearMonth:
		text = strings.TrimSuffix(t.dayText(), "-01")
	case LocalTime:
		text = t.clockText()
	case LocalDateTime:
		text = t.dayText() + "T" + t.clockText()
	case OffsetDateTime, ZonedDateTime:
		text = t.dayText() + "T" + t.clockText() + offsetText(t.Offset())
		if !t.Zone.isOffset() {
			text += "[" + t.Zone.id + "]"
		}
	default:
		text = t.dayText() + t.UTC().Format("T15:04:05") + fraction(int64(t.Nanos), "000") + "Z"
	}
	return "#java[" + t.TypeName() + " ", text, "]"
}

// Interchange returns the text that other systems read. Unlike Java's own, it follows RFC 3339: it always has seconds, and names no zone.
func (t Time) Interchange() string {
	clock := func() string { return t.Wall().Format(time.TimeOnly) + fraction(int64(t.Nanos), "000") }
	switch t.Class {
	case LocalTime:
		return clock()
	case LocalDateTime:
		return t.dayText() + "T" + clock()
	case OffsetDateTime, ZonedDateTime:
		return t.dayText() + "T" + clock() + offsetText(t.Offset())
	}
	_, text, _ := t.Print()
	return text
}

func (t Time) clockText() string {
	d := t.Wall()
	if d.Second() == 0 && t.Nanos == 0 {
		return d.Format("15:04")
	}
	return d.Format(time.TimeOnly) + fraction(int64(t.Nanos), "000")
}

func (t Time) dayText() string {
	d := t.Wall()
	if d.Year() > 9999 {
		return "+" + d.Format(time.DateOnly)
	}
	return d.Format(time.DateOnly)
}

func (t Time) durationText() string {
	seconds, nanos := t.TowardZero()
	sign := ""
	if t.Seconds < 0 {
		sign, seconds, nanos = "-", -seconds, -nanos
	}
	text := "PT"
	if hours := seconds / Hour; hours > 0 {
		text += fmt.Sprintf("%s%dH", sign, hours)
	}
	if minutes := seconds % Hour / Minute; minutes > 0 {
		text += fmt.Sprintf("%s%dM", sign, minutes)
	}
	seconds %= Minute
	if seconds > 0 || nanos > 0 || text == "PT" {
		text += fmt.Sprintf("%s%d%sS", sign, seconds, fraction(nanos, "0"))
	}
	return text
}

// fraction returns a point and nine digits, less each trailing group of zeros.
func fraction(nanos int64, group string) string {
	if nanos == 0 {
		return ""
	}
	text := fmt.Sprintf(".%09d", nanos)
	for strings.HasSuffix(text, group) {
		text = text[:len(text)-len(group)]
	}
	return text
}

// Trace implements value.Object.
func (t Time) Trace(w *value.Walker) { w.Add(t.Bytes()) }

// Bytes returns the size of t, with a zone that nothing else may hold.
func (t Time) Bytes() int {
	if t.Zone != nil {
		return Size + ZoneSize
	}
	return Size
}

// Compare implements value.Ordered. Only values of one class compare.
func (t Time) Compare(other value.Object) (order int, ordered bool) {
	u, ok := other.(Time)
	if !ok || u.Class != t.Class {
		return 0, false
	}
	order = t.Order(u)
	if order == 0 && t.Zone != nil {
		order = cmp.Or(cmp.Compare(t.Offset(), u.Offset()), cmp.Compare(t.Zone.id, u.Zone.id))
	}
	return order, true
}

// Order compares by time alone, whatever the zones.
func (t Time) Order(u Time) int {
	return cmp.Or(cmp.Compare(t.Seconds, u.Seconds), cmp.Compare(t.Nanos, u.Nanos))
}

// Hash implements value.Ordered.
func (t Time) Hash() uint64 { return (uint64(t.Seconds)*1e9+uint64(t.Nanos))*31 + uint64(t.Class) }
