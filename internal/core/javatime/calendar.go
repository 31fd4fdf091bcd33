package javatime

import (
	"math"
	"time"
)

// A Unit is a ChronoUnit: so many months, or else a fixed length.
type Unit struct {
	Months int64
	Length time.Duration
}

// The units that code names.
var (
	Days   = Unit{Length: 24 * time.Hour}
	Months = Unit{Months: 1}
)

// UnitNamed returns the unit that prints so.
func UnitNamed(name string) (Unit, bool) {
	switch name {
	case "Nanos":
		return Unit{Length: time.Nanosecond}, true
	case "Micros":
		return Unit{Length: time.Microsecond}, true
	case "Millis":
		return Unit{Length: time.Millisecond}, true
	case "Seconds":
		return Unit{Length: time.Second}, true
	case "Minutes":
		return Unit{Length: time.Minute}, true
	case "Hours":
		return Unit{Length: time.Hour}, true
	case "Days":
		return Days, true
	case "Weeks":
		return Unit{Length: 7 * Days.Length}, true
	case "Months":
		return Months, true
	case "Years":
		return Unit{Months: 12}, true
	}
	return Unit{}, false
}

// Classes returns those that can count in u.
func (u Unit) Classes() Class {
	switch {
	case u.Months > 0:
		return WithMonth
	case u.Length > Days.Length:
		return WithDay
	case u == Days:
		return WithDay | Instant | Duration
	}
	return WithClock | Instant | Duration
}

func (u Unit) isDateBased() bool { return u.Months > 0 || u.Length >= Days.Length }

func (t Time) local() Time {
	return Time{Class: LocalDateTime, Seconds: t.Seconds + int64(t.Offset()), Nanos: t.Nanos}
}

// Wall returns what t's calendar and clock show.
func (t Time) Wall() time.Time { return t.local().UTC() }

// WithWall returns t with its calendar and clock set to wall, as far as its class has them.
func (t Time) WithWall(wall time.Time) Time {
	local := Time{Seconds: wall.Unix(), Nanos: int32(wall.Nanosecond())}
	if t.Zone != nil {
		local = local.resolve(t.Zone, t)
	}
	return local.As(t.Class)
}

// As returns the part of t that a class has. Only a t with a zone has a Zoned part.
func (t Time) As(class Class) Time {
	switch class {
	case ZonedDateTime:
	case OffsetDateTime:
		t.Zone = FixedZone(t.Offset())
	case Instant, Duration:
		t.Zone = nil
	case Date:
		t.Zone, t.Nanos = nil, t.Nanos-t.Nanos%1e6
	default:
		t = t.local()
	}
	clock := (t.Seconds%Day + Day) % Day
	switch class {
	case LocalTime:
		t.Seconds = clock
	case LocalDate:
		t.Seconds, t.Nanos = t.Seconds-clock, 0
	case YearMonth:
		t.Seconds, t.Nanos = t.Seconds-clock-int64(t.UTC().Day()-1)*Day, 0
	}
	t.Class = class
	return t
}

// MonthLength returns the days in a month.
func MonthLength(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// YearLength returns the days in a year.
func YearLength(year int) int { return 337 + MonthLength(year, time.February) }

// Weekday returns the day of the week, from Monday as 1.
func Weekday(d time.Time) int { return (int(d.Weekday())+6)%7 + 1 }

// Plus returns t, n units later. Days and longer units keep the time on the clock. It fails far out of range.
func (t Time) Plus(n int64, u Unit) (Time, bool) {
	if u.Months > 0 {
		wall := t.Wall()
		first := wall.AddDate(0, int(n*u.Months), 1-wall.Day())
		day := min(wall.Day(), MonthLength(first.Year(), first.Month()))
		return t.WithWall(first.AddDate(0, 0, day-1)), math.Abs(float64(n))*float64(u.Months) < 24*MaxYear
	}
	var d Time
	if u.Length < time.Second {
		perSecond := int64(time.Second / u.Length)
		d = Between(Time{}, Time{Seconds: n / perSecond, Nanos: int32(n % perSecond * int64(u.Length))})
	} else {
		d.Seconds = n * int64(u.Length/time.Second)
	}
	ok := math.Abs(float64(n))*u.Length.Seconds() < 1<<57
	if t.Zone != nil && u.isDateBased() {
		return t.WithWall(t.local().Add(d).UTC()), ok
	}
	return t.Add(d), ok
}

// Add returns t, a Duration later.
func (t Time) Add(d Time) Time {
	t.Seconds, t.Nanos = t.Seconds+d.Seconds, t.Nanos+d.Nanos
	if t.Nanos >= 1e9 {
		t.Seconds, t.Nanos = t.Seconds+1, t.Nanos-1e9
	}
	if t.Class == LocalTime {
		return t.As(LocalTime)
	}
	return t
}

// Negated returns a Duration of the other sign.
func (t Time) Negated() Time { return Between(t, Time{}) }

// Until returns the whole units from t to end, which is of the same class. It fails beyond 64 bits.
func (t Time) Until(end Time, u Unit) (int64, bool) {
	if t.Zone != nil && u.isDateBased() {
		t, end = t.local(), end.In(t.Zone).local()
	}
	if u.Months > 0 {
		return monthsBetween(t.UTC(), end.UTC()) / u.Months, true
	}
	seconds, nanos := Between(t, end).TowardZero()
	if u.Length >= time.Second {
		return seconds / int64(u.Length/time.Second), true
	}
	perSecond := int64(time.Second / u.Length)
	return seconds*perSecond + nanos/int64(u.Length), max(seconds, -seconds) < math.MaxInt64/perSecond
}

func monthsBetween(start, end time.Time) int64 {
	intoMonth := func(d time.Time) time.Duration {
		return d.Sub(time.Date(d.Year(), d.Month(), 1, 0, 0, 0, 0, time.UTC))
	}
	months := 12*int64(end.Year()-start.Year()) + int64(end.Month()-start.Month())
	switch {
	case months > 0 && intoMonth(end) < intoMonth(start):
		months--
	case months < 0 && intoMonth(end) > intoMonth(start):
		months++
	}
	return months
}

// A Field is an index into Fields.
type Field int

// The fields.
const (
	YearField Field = iota
	MonthField
	DayField
	HourField
	MinuteField
	SecondField
	NanoField
)

// Fields are what a calendar and a clock show.
type Fields [NanoField + 1]int

// Fields returns those of t.
func (t Time) Fields() Fields {
	d := t.Wall()
	return Fields{d.Year(), int(d.Month()), d.Day(), d.Hour(), d.Minute(), d.Second(), d.Nanosecond()}
}

// Time returns the LocalDateTime with the fields, if there is one.
func (f Fields) Time() (Time, bool) {
	t, ok := localDateOf(f[YearField], f[MonthField], f[DayField])
	for i, limit := range [...]int{24, 60, 60, 1e9} {
		n := f[HourField+Field(i)]
		ok = ok && 0 <= n && n < limit
	}
	t.Seconds += int64(f[HourField]*Hour + f[MinuteField]*Minute + f[SecondField])
	t.Class, t.Nanos = LocalDateTime, int32(f[NanoField])
	return t, ok
}

// With returns t with one field changed. A shorter month takes its last day.
func (t Time) With(field Field, n int) (Time, bool) {
	f := t.Fields()
	f[field] = n
	if field < DayField {
		f[DayField] = min(f[DayField], MonthLength(f[YearField], time.Month(f[MonthField])))
	}
	local, ok := f.Time()
	return t.WithWall(local.UTC()), ok
}
