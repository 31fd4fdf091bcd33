package javatime

import (
	"cmp"
	"strconv"

	"github.com/ptc/ptc/internal/core/value"
)

// A Period is a length of time on the calendar.
type Period struct{ Years, Months, Days int64 }

// PeriodBetween returns the Period from one LocalDate to another.
func PeriodBetween(start, end Time) Period {
	months := monthsBetween(start.UTC(), end.UTC())
	days := int64(end.UTC().Day() - start.UTC().Day())
	switch order := start.Order(end); {
	case order < 0 && days < 0:
		near, _ := start.Plus(months, Months)
		days = (end.Seconds - near.Seconds) / Day
	case order > 0 && days > 0:
		days -= int64(MonthLength(end.UTC().Year(), end.UTC().Month()))
	}
	return Period{months / 12, months % 12, days}
}

// ParsePeriod reads P1Y2M3W4D.
func ParsePeriod(text string) (Period, bool) {
	s := scanner{rest: text}
	sign := int64(cmp.Or(s.sign(), 1))
	s.require(s.skip("Pp") && s.rest != "")
	p := Period{sign * s.amount("Yy"), sign * s.amount("Mm"), sign * (7*s.amount("Ww") + s.amount("Dd"))}
	return p, s.done()
}

// ParseDuration reads P1DT2H3M4.5S.
func ParseDuration(text string) (Time, bool) {
	s := scanner{rest: text}
	sign := s.sign()
	s.require(s.skip("Pp") && s.rest != "")
	d := Time{Class: Duration, Seconds: s.amount("Dd") * Day}
	if s.skip("Tt") {
		s.require(s.rest != "")
		d.Seconds += s.amount("Hh")*Hour + s.amount("Mm")*Minute
		if s.rest != "" {
			negative := s.sign() < 0
			whole, _ := s.digits(1, 16)
			seconds := Time{Seconds: int64(whole), Nanos: int32(s.fraction())}
			if negative {
				seconds = seconds.Negated()
			}
			s.require(s.skip("Ss"))
			d = d.Add(seconds)
		}
	}
	if sign < 0 {
		d = d.Negated()
	}
	return d, s.done()
}

// amount reads a number and its unit if they come next, and else returns 0.
func (s *scanner) amount(unit string) int64 {
	next := *s
	sign := cmp.Or(next.sign(), 1)
	n, _ := next.digits(1, 10)
	if next.bad || !next.skip(unit) {
		return 0
	}
	*s = next
	return int64(sign * n)
}

// fraction reads any point and digits, as nanoseconds.
func (s *scanner) fraction() int {
	if !s.skip(".") {
		return 0
	}
	return nanosOf(s.digits(0, 9))
}

func nanosOf(n, digits int) int {
	for range 9 - digits {
		n *= 10
	}
	return n
}

// TypeName implements value.Object.
func (Period) TypeName() string { return "java.time.Period" }

// Print implements value.Object.
func (p Period) Print() (prefix, text, suffix string) {
	for i, n := range [...]int64{p.Years, p.Months, p.Days} {
		if n != 0 {
			text += strconv.FormatInt(n, 10) + "YMD"[i:i+1]
		}
	}
	return "#java[java.time.Period ", "P" + cmp.Or(text, "0D"), "]"
}

// Trace implements value.Object.
func (Period) Trace(w *value.Walker) { w.Add(Size) }

// Compare implements value.Ordered.
func (p Period) Compare(other value.Object) (order int, ordered bool) {
	q, ok := other.(Period)
	return cmp.Or(cmp.Compare(p.Years, q.Years), cmp.Compare(p.Months, q.Months), cmp.Compare(p.Days, q.Days)), ok
}

// Hash implements value.Ordered.
func (p Period) Hash() uint64 { return uint64((p.Years*12+p.Months)*31 + p.Days) }
