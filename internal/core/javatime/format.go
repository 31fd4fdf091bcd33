package javatime

import (
	"fmt"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/value"
)

// A Formatter is a DateTimeFormatter, in English.
type Formatter struct {
	// Pattern has Java's letters, and four that only the constants use: f is any fraction of a second,
	// i is that in groups of three digits, r is a zone that is no bare offset, and g an offset or GMT.
	Pattern string
	Zone    *Zone // if set, moments are shown in it, and text without a zone is read in it
	Strict  bool  // the 30th of February is an error, and not that month's last day
	Simple  bool  // it is a SimpleDateFormat: fields may be short or overflow, and any text may follow
}

// The ISO patterns.
const (
	ISODate           = "uuuu-MM-dd"
	ISOTime           = "HH:mm[:ssf]"
	ISODateTime       = ISODate + "'T'" + ISOTime
	ISOOffsetDateTime = ISODateTime + "XXX"
	ISORegion         = "['['r']']"
)

// MaxPattern bounds the bytes of a pattern.
const MaxPattern = 200

// letterClasses returns the classes that have the field of a pattern letter, and how often it may be repeated.
func letterClasses(letter byte) (classes Class, most int) {
	switch letter {
	case 'y', 'u':
		return WithMonth, 9
	case 'M', 'L':
		return WithMonth, 5
	case 'Q', 'q':
		return WithMonth, 3
	case 'Y', 'E':
		return WithDay, 5
	case 'd', 'w':
		return WithDay, 2
	case 'D':
		return WithDay, 3
	case 'H', 'h', 'k', 'K', 'm', 's':
		return WithClock, 2
	case 'a':
		return WithClock, 1
	case 'S':
		return WithClock, 9
	case 'X', 'x', 'Z', 'z':
		return Zoned, 3
	case 'V':
		return Zoned, 2
	case 'f', 'i':
		return WithClock, 0
	case 'g':
		return Zoned, 0
	case 'r':
		return ZonedDateTime, 0
	}
	return 0, 0
}

func isPatternLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// cutToken cuts off a run of one letter, a text in quotes, or one byte.
func cutToken(pattern string) (token, rest string) {
	n := 1
	switch c := pattern[0]; {
	case isPatternLetter(c):
		n = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
	case c == '\'':
		for open := true; n < len(pattern) && (open || pattern[n] == '\''); n++ {
			open = open != (pattern[n] == '\'')
		}
	}
	return pattern[:n], pattern[n:]
}

// cutSection cuts off an optional section, whose opening bracket has been read.
func cutSection(pattern string) (section, rest string) {
	rest = pattern
	for depth := 1; rest != ""; {
		var token string
		switch token, rest = cutToken(rest); token {
		case "[":
			depth++
		case "]":
			depth--
		}
		if depth == 0 {
			return pattern[:len(pattern)-len(rest)-1], rest
		}
	}
	return pattern, ""
}

func literal(token string) string {
	switch {
	case token == "''":
		return "'"
	case token[0] == '\'':
		return strings.ReplaceAll(token[1:len(token)-1], "''", "'")
	}
	return token
}

// BadToken returns the first part of a program's pattern that has no meaning here, or "".
func BadToken(pattern string) string {
	for pattern != "" {
		var token string
		token, pattern = cutToken(pattern)
		_, most := letterClasses(token[0])
		if isPatternLetter(token[0]) && len(token) > most || strings.Count(token, "'")%2 == 1 {
			return token
		}
	}
	return ""
}

// Format returns the text of t, or else the letters for which t has no field.
func (f *Formatter) Format(t Time) (text []byte, missing string) {
	if f.Zone != nil && t.Class&Moments != 0 {
		t = t.In(f.Zone)
	}
	return t.appendPattern(nil, f.Pattern)
}

func (t Time) appendPattern(out []byte, pattern string) (text []byte, missing string) {
	for pattern != "" {
		var token string
		token, pattern = cutToken(pattern)
		classes, _ := letterClasses(token[0])
		switch {
		case token == "[":
			token, pattern = cutSection(pattern)
			if longer, missing := t.appendPattern(out, token); missing == "" {
				out = longer
			}
		case classes == 0:
			out = append(out, literal(token)...)
		case t.Class&classes == 0, token == "r" && t.Zone.isOffset():
			return nil, token
		default:
			out = append(out, t.fieldText(token[0], len(token))...)
		}
	}
	return out, ""
}

func (t Time) fieldText(letter byte, width int) string {
	d := t.Wall()
	number := func(n int) string { return fmt.Sprintf("%0*d", width, n) }
	switch letter {
	case 'Y': // weeks are those of the United States
		d = d.AddDate(0, 0, int(time.Saturday-d.Weekday()))
		fallthrough
	case 'y', 'u':
		if width == 2 {
			return number(d.Year() % 100)
		}
		return number(d.Year())
	case 'w':
		return number((d.AddDate(0, 0, int(time.Saturday-d.Weekday())).YearDay() + 6) / 7)
	case 'Q', 'q':
		if width == 3 {
			return fmt.Sprint("Q", int(d.Month()+2)/3)
		}
		return number(int(d.Month()+2) / 3)
	case 'M', 'L':
		if width > 2 {
			return nameText(d.Month().String(), width)
		}
		return number(int(d.Month()))
	case 'E':
		return nameText(d.Weekday().String(), width)
	case 'd':
		return number(d.Day())
	case 'D':
		return number(d.YearDay())
	case 'H':
		return number(d.Hour())
	case 'k':
		return number((d.Hour()+23)%24 + 1)
	case 'h':
		return number((d.Hour()+11)%12 + 1)
	case 'K':
		return number(d.Hour() % 12)
	case 'a':
		return d.Format("PM")
	case 'm':
		return number(d.Minute())
	case 's':
		return number(d.Second())
	case 'S':
		return fmt.Sprintf("%09d", t.Nanos)[:width]
	case 'f':
		return fraction(int64(t.Nanos), "0")
	case 'i':
		return fraction(int64(t.Nanos), "000")
	}
	return t.zoneText(letter, width)
}

func nameText(name string, width int) string {
	switch width {
	case 4:
		return name
	case 5:
		return name[:1]
	}
	return name[:3]
}

func (t Time) zoneText(letter byte, width int) string {
	offset := offsetText(t.Offset())
	switch {
	case letter == 'z' && t.Zone.rules != nil:
		return t.abbreviation()
	case letter == 'z' || letter == 'V' || letter == 'r':
		return t.Zone.id
	case offset == "Z" && letter == 'X':
		return offset
	case offset == "Z" && letter == 'g':
		return "GMT"
	case offset == "Z":
		offset = "+00:00"
	}
	switch {
	case letter != 'Z' && width == 3:
		return offset
	case (letter == 'X' || letter == 'x') && width == 1:
		offset = strings.TrimSuffix(offset, ":00")
	}
	return strings.ReplaceAll(offset, ":", "")
}

// TypeName implements value.Object.
func (*Formatter) TypeName() string { return "java.time.format.DateTimeFormatter" }

// Print implements value.Object.
func (f *Formatter) Print() (prefix, text, suffix string) {
	return "#java[java.time.format.DateTimeFormatter ", f.Pattern, "]"
}

// Trace implements value.Object.
func (f *Formatter) Trace(w *value.Walker) { w.Add(f.Bytes()) }

// Bytes returns the size of f.
func (f *Formatter) Bytes() int { return 32 + ZoneSize + len(f.Pattern) }
