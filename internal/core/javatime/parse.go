package javatime

import (
	"strings"
	"time"
)

// A scanner reads text from the left. Once bad, it stays so.
type scanner struct {
	rest string
	bad  bool
}

func (s *scanner) require(ok bool) { s.bad = s.bad || !ok }
func (s *scanner) done() bool      { return !s.bad && s.rest == "" }

// skip passes over the next byte if it is among these.
func (s *scanner) skip(these string) bool {
	for i := 0; i < len(these) && s.rest != ""; i++ {
		if these[i] == s.rest[0] {
			s.rest = s.rest[1:]
			return true
		}
	}
	return false
}

// digits reads a number of least to most digits, and also returns how many.
func (s *scanner) digits(least, most int) (n, count int) {
	text := s.rest[:min(most, len(s.rest))]
	for ; count < len(text) && text[count]-'0' <= 9; count++ {
		n = 10*n + int(text[count]-'0')
	}
	s.rest = s.rest[count:]
	s.require(count >= least)
	return n, count
}

// field reads either of two separators, and two digits, which are at most limit.
func (s *scanner) field(separators string, limit int) int {
	if len(s.rest) < 3 || s.rest[0] != separators[0] && s.rest[0] != separators[len(separators)-1] {
		s.bad = true
		return 0
	}
	tens, units := s.rest[1]-'0', s.rest[2]-'0'
	n := 10*int(tens) + int(units)
	s.require(max(tens, units) <= 9 && n <= limit)
	s.rest = s.rest[3:]
	return n
}

// sign reads + or -, and returns 0 if there is neither.
func (s *scanner) sign() int {
	switch {
	case s.skip("+"):
		return 1
	case s.skip("-"):
		return -1
	}
	return 0
}

// day reads year-month-day. A year has four digits, or a sign and more.
func (s *scanner) day() Time {
	sign := s.sign()
	year, count := s.digits(4, 9)
	if sign < 0 {
		s.require(year > 0)
		year = -year
	} else {
		s.require((sign > 0) == (count > 4))
	}
	d, ok := localDateOf(year, s.field("-", 12), s.field("-", 31))
	s.require(ok)
	return d
}

// offset reads Z, +hh:mm or +hh:mm:ss, and returns the seconds east of UTC.
func (s *scanner) offset() int {
	if s.skip("Zz") {
		return 0
	}
	west := strings.HasPrefix(s.rest, "-")
	seconds := s.field("+-", 18)*Hour + s.field(":", 59)*Minute
	if s.rest != "" {
		seconds += s.field(":", 59)
	}
	s.require(seconds <= 18*Hour)
	if west {
		return -seconds
	}
	return seconds
}

// ParseLocalDate reads 2024-02-29.
func ParseLocalDate(text string) (Time, bool) {
	s := scanner{rest: text}
	d := s.day()
	return d, s.done()
}

// ParseInstant reads 2024-02-29T13:45:00.5+01:00.
func ParseInstant(text string) (Time, bool) {
	s := scanner{rest: text}
	day := s.day()
	hour, minute, second := s.field("Tt", 24), s.field(":", 59), s.field(":", 60)
	nanos := s.fraction()
	s.require(hour < 24 || minute+second+nanos == 0)
	s.require(second < 60 || hour == 23 && minute == 59) // a leap second counts as the one before
	seconds := hour*Hour + minute*Minute + min(second, 59) - s.offset()
	return Time{Class: Instant, Seconds: day.Seconds + int64(seconds), Nanos: int32(nanos)}, s.done()
}

// english holds the parts of a date in words, which may come in any order.
type english struct {
	year, month, day int
	clock            int // seconds after midnight
	offset           int // seconds east of UTC
	timed            bool
}

// ParseEnglish reads a Date such as "Jan 5 2021 10:00:00 GMT", "Tue, 5 Jan 2021 10:00 pm +0100" or "1/5/2021".
func ParseEnglish(text string) (Time, bool) {
	var e english
	for s := (scanner{rest: text}); s.rest != ""; {
		e.part(&s)
		if s.bad {
			return Time{}, false
		}
	}
	day, ok := localDateOf(e.year, e.month, e.day)
	return Time{Class: Date, Seconds: day.Seconds + int64(e.clock-e.offset)}, ok && e.year > 0
}

func (e *english) part(s *scanner) {
	letters := len(s.rest) - len(strings.TrimLeftFunc(s.rest, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }))
	switch {
	case s.skip(" \t,"):
	case letters > 0:
		s.require(e.word(s.rest[:letters]))
		s.rest = s.rest[letters:]
	case s.rest[0] == '(': // a remark, such as the zone's name
		_, s.rest, _ = strings.Cut(s.rest, ")")
	case s.rest[0] == '+' || s.rest[0] == '-':
		s.require(e.year > 0 && e.month > 0 || e.timed)
		e.zone(s)
	default:
		e.number(s)
	}
}

// zone reads +1, +0100 or +01:00.
func (e *english) zone(s *scanner) {
	sign := s.sign()
	hours, count := s.digits(1, 4)
	minutes := 0
	if count > 2 {
		hours, minutes = hours/100, hours%100
	} else if strings.HasPrefix(s.rest, ":") {
		minutes = s.field(":", 59)
	}
	s.require(hours < 24 && minutes < 60 && e.offset == 0)
	e.offset = sign * (hours*Hour + minutes*Minute)
}

func (e *english) number(s *scanner) {
	n, count := s.digits(1, 5)
	switch {
	case strings.HasPrefix(s.rest, ":"):
		s.require(n < 24 && !e.timed)
		e.clock, e.timed = n*Hour+s.field(":", 59)*Minute, true
		if strings.HasPrefix(s.rest, ":") {
			e.clock += s.field(":", 59)
		}
	case count == 4:
		s.require(e.year == 0)
		e.year = n
		s.skip("/")
	case s.skip("/") && e.month == 0:
		s.require(n > 0)
		e.month = n
	default:
		s.require(e.day == 0 && n > 0)
		e.day = n
	}
}

func (e *english) word(word string) bool {
	begins := func(name string) bool {
		return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
	}
	for month := time.January; month <= time.December; month++ {
		if begins(month.String()) && e.month == 0 {
			e.month = int(month)
			return true
		}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if begins(day.String()) {
			return true
		}
	}
	for _, zone := range [...]struct {
		name  string
		hours int
	}{{"GMT", 0}, {"UT", 0}, {"UTC", 0}, {"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}} {
		if strings.EqualFold(word, zone.name) {
			e.offset = zone.hours * Hour
			return true
		}
	}
	for half, name := range [...]string{"am", "pm"} {
		if strings.EqualFold(word, name) && Hour <= e.clock && e.clock < 13*Hour {
			e.clock = e.clock%(12*Hour) + half*12*Hour
			return true
		}
	}
	return false
}
