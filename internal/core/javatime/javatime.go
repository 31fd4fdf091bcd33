// Package javatime is the language's four date types, which read and print as Java's do.
//
// All four are seconds and nanoseconds: since 1970 in UTC, or for a Duration in
// all. So they share one representation, one order and one hash, and a
// Duration may span far more than the 292 years of Go's.
package javatime

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/value"
)

// A Class is a date type. Classes are bits, so that several make a set.
type Class uint8

// The classes.
const (
	LocalDate Class = 1 << iota
	Instant
	Duration
	Date
)

// String names a set of classes for a message: "a LocalDate or an Instant".
func (c Class) String() string {
	var names []string
	for i, name := range [...]string{"a LocalDate", "an Instant", "a Duration", "a Date"} {
		if c>>i&1 == 1 {
			names = append(names, name)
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
const Size = 16

// A Time is a value of any of the classes.
type Time struct {
	Seconds int64
	Nanos   int32 // after Seconds, so never negative
	Class   Class
}

// LocalDateOf returns a day, if there is one.
func LocalDateOf(year, month, day int) (Time, bool) {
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

// InRange reports whether t is a Duration, or within the years that there are.
func (t Time) InRange() bool {
	const first, last = -365_243_219_162 * Day, 365_241_780_472*Day - 1
	return t.Class == Duration || first <= t.Seconds && t.Seconds <= last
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
	switch t.Class {
	case LocalDate:
		return "java.time.LocalDate"
	case Instant:
		return "java.time.Instant"
	case Duration:
		return "java.time.Duration"
	default:
		return "java.util.Date"
	}
}

// Print implements value.Object.
func (t Time) Print() (prefix, text, suffix string) {
	switch t.Class {
	case LocalDate:
		text = t.dayText()
	case Duration:
		text = t.durationText()
	default:
		text = t.dayText() + t.UTC().Format("T15:04:05") + fraction(int64(t.Nanos), "000") + "Z"
	}
	return "#java[" + t.TypeName() + " ", text, "]"
}

func (t Time) dayText() string {
	d := t.UTC()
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
func (Time) Trace(w *value.Walker) { w.Add(Size) }

// Compare implements value.Ordered. Only values of one class compare.
func (t Time) Compare(other value.Object) (order int, ordered bool) {
	u, ok := other.(Time)
	if !ok || u.Class != t.Class {
		return 0, false
	}
	return cmp.Or(cmp.Compare(t.Seconds, u.Seconds), cmp.Compare(t.Nanos, u.Nanos)), true
}

// Hash implements value.Ordered.
func (t Time) Hash() uint64 { return (uint64(t.Seconds)*1e9+uint64(t.Nanos))*31 + uint64(t.Class) }
