package javatime

import (
	"cmp"
	"strings"
	"time"
)

// A reading is what a pattern has found in a text so far.
type reading struct {
	scanner
	fields             Fields
	found              uint8 // bit i: field i
	weekday, dayOfYear int   // 0 if absent
	half               int   // 1 for AM, 2 for PM
	twelveHours        bool
	lenient            bool
	reserved           int // digits that belong to the numbers right after the one being read
	offset, region     *Zone
	findZone           func(id string) (*Zone, bool)
}

// Parse reads text as a value of a class. It fails if the pattern lacks a field that the class needs.
// findZone is ZoneOf, paid for.
func (f *Formatter) Parse(text string, class Class, findZone func(id string) (*Zone, bool)) (Time, bool) {
	r := reading{scanner: scanner{rest: text}, fields: Fields{1970, 1, 1}, lenient: f.Simple, findZone: findZone}
	r.read(f.Pattern)
	if f.Simple {
		return r.date(f.Zone), !r.bad
	}
	t := r.resolve(f.Strict)
	needs := func(classes Class, field Field) { r.require(class&classes == 0 || r.found>>field&1 == 1) }
	needs(WithMonth|Moments, YearField)
	needs(WithMonth|Moments, MonthField)
	needs(WithDay|Moments, DayField)
	needs(WithClock|Moments, HourField)
	zone := cmp.Or(r.offset, r.region, f.Zone)
	switch {
	case !r.done(), class&Moments != 0 && zone == nil:
		return Time{}, false
	case class == ZonedDateTime:
		return t.At(zone).In(cmp.Or(r.region, f.Zone, zone)), true
	case class&Moments != 0:
		return t.At(zone).As(class), true
	}
	return t.As(class), true
}

// date returns the Date of the fields, each of which carries over into the one before.
func (r *reading) date(zone *Zone) Time {
	f := r.fields
	if r.twelveHours {
		f[HourField] = f[HourField]%12 + 12*max(r.half-1, 0)
	}
	if r.dayOfYear > 0 {
		f[MonthField], f[DayField] = 1, r.dayOfYear
	}
	d := time.Date(f[YearField], time.Month(f[MonthField]), f[DayField], f[HourField], f[MinuteField], f[SecondField], f[NanoField], time.UTC)
	return OfMillis(LocalDateTime, d.UnixMilli()).At(cmp.Or(r.offset, r.region, zone)).As(Date)
}

// resolve returns the LocalDateTime that the fields make.
func (r *reading) resolve(strict bool) Time {
	f := &r.fields
	if r.twelveHours {
		r.require(f[HourField] <= 12)
		f[HourField] = f[HourField]%12 + 12*max(r.half-1, 0)
		if r.half == 0 {
			r.found &^= 1 << HourField
		}
	}
	if r.dayOfYear > 0 {
		d := time.Date(f[YearField], 1, r.dayOfYear, 0, 0, 0, 0, time.UTC)
		r.require(d.Year() == f[YearField])
		r.set(MonthField, int(d.Month()))
		r.set(DayField, d.Day())
	}
	if !strict && f[DayField] <= 31 {
		f[DayField] = min(f[DayField], MonthLength(f[YearField], time.Month(f[MonthField])))
	}
	t, ok := f.Time()
	r.require(ok && (r.weekday == 0 || r.weekday == Weekday(t.UTC())))
	return t
}

func (r *reading) set(field Field, n int) {
	r.fields[field] = n
	r.found |= 1 << field
}

func (r *reading) read(pattern string) {
	for pattern != "" && !r.bad {
		var token string
		switch token, pattern = cutToken(pattern); {
		case token == "[":
			token, pattern = cutSection(pattern)
			before := *r
			r.read(token)
			if r.bad {
				*r = before
			}
		case isPatternLetter(token[0]):
			r.reserved = leadingDigits(pattern)
			r.readField(token[0], len(token))
		default:
			r.require(r.word(literal(token)))
		}
	}
}

func (r *reading) word(word string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, word)
	return found
}

// leadingDigits returns the least digits of the numbers with which a pattern starts.
func leadingDigits(pattern string) (n int) {
	for pattern != "" {
		var token string
		token, pattern = cutToken(pattern)
		if !strings.Contains("yudDHhKkmsS", token[:1]) && token != "MM" && token != "M" {
			break
		}
		n += len(token)
	}
	return n
}

func (r *reading) number(least, most int) int {
	if r.reserved > 0 {
		ahead := r.scanner
		_, count := ahead.digits(0, most+r.reserved)
		most = count - r.reserved
	} else if r.lenient {
		least = 1
	}
	n, _ := r.digits(least, max(least, most))
	return n
}

// name reads one of count names, and returns its number from 1.
func (r *reading) name(count, width int, nameOf func(n int) string) int {
	for n := 1; n <= count; n++ {
		if r.word(nameText(nameOf(n), width)) {
			return n
		}
	}
	r.bad = true
	return 0
}

func (r *reading) readField(letter byte, width int) {
	switch letter {
	case 'y', 'u':
		switch {
		case width == 2 && r.lenient: // Java's century moves with the clock; this is POSIX's
			r.set(YearField, 1969+(r.number(2, 2)+31)%100)
		case width == 2:
			r.set(YearField, 2000+r.number(2, 2))
		default:
			r.set(YearField, r.number(width, 4))
		}
	case 'M', 'L':
		if width > 2 {
			r.set(MonthField, r.name(12, width, func(n int) string { return time.Month(n).String() }))
		} else {
			r.set(MonthField, r.number(width, 2))
		}
	case 'E':
		r.weekday = r.name(7, width, func(n int) string { return time.Weekday(n % 7).String() })
	case 'd':
		r.set(DayField, r.number(width, 2))
	case 'D':
		r.dayOfYear = r.number(width, 3)
	case 'H', 'h', 'K':
		r.twelveHours = letter != 'H'
		r.set(HourField, r.number(width, 2))
	case 'k':
		r.set(HourField, r.number(width, 2)%24)
	case 'a':
		r.half = r.name(2, 4, func(n int) string { return [...]string{"AM", "PM"}[n-1] })
	case 'm':
		r.set(MinuteField, r.number(width, 2))
	case 's':
		r.set(SecondField, r.number(width, 2))
	case 'S':
		r.set(NanoField, nanosOf(r.digits(width, width)))
	case 'f', 'i':
		r.set(NanoField, r.fraction())
	case 'g':
		r.offset = FixedZone(0)
		if !r.word("GMT") {
			r.offset = FixedZone(r.looseOffset())
		}
	case 'X', 'x', 'Z':
		r.offset = FixedZone(r.looseOffset())
	case 'V', 'r', 'z':
		r.readZone()
	default:
		r.bad = true
	}
}

func (r *reading) readZone() {
	text := r.rest[:min(len(r.rest), 64)]
	id := text[:len(text)-len(strings.TrimLeft(text, regionBytes+":"))]
	r.rest = r.rest[len(id):]
	switch id {
	case "EST", "EDT":
		id = "America/New_York"
	case "CST", "CDT":
		id = "America/Chicago"
	case "MST", "MDT":
		id = "America/Denver"
	case "PST", "PDT":
		id = "America/Los_Angeles"
	case "CET", "CEST":
		id = "Europe/Paris"
	}
	zone, ok := r.findZone(id)
	r.region = zone
	r.require(ok)
}
