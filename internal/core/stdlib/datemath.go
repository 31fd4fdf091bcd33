package stdlib

import (
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

var dateMath = []eval.Builtin{{
	Name: ".plusYears", Args: "[date n]", Fn: mover(1, "Years"),
	Doc:      "Returns the date n years later.",
	Examples: examples{{Source: `(str (.plusYears (LocalDate/of 2024 1 31) 1))`, Want: `"2025-01-31"`}},
}, {
	Name: ".minusYears", Args: "[date n]", Fn: mover(-1, "Years"),
	Doc:      "Returns the date n years earlier.",
	Examples: examples{{Source: `(str (.minusYears (LocalDate/of 2024 1 31) 1))`, Want: `"2023-01-31"`}},
}, {
	Name: ".plusMonths", Args: "[date n]", Fn: mover(1, "Months"),
	Doc:      "Returns the date n months later.",
	Examples: examples{{Source: `(str (.plusMonths (LocalDate/of 2024 1 31) 1))`, Want: `"2024-02-29"`}},
}, {
	Name: ".minusMonths", Args: "[date n]", Fn: mover(-1, "Months"),
	Doc:      "Returns the date n months earlier.",
	Examples: examples{{Source: `(str (.minusMonths (LocalDate/of 2024 1 31) 1))`, Want: `"2023-12-31"`}},
}, {
	Name: ".plusWeeks", Args: "[date n]", Fn: mover(1, "Weeks"),
	Doc:      "Returns the date n weeks later.",
	Examples: examples{{Source: `(str (.plusWeeks (LocalDate/of 2024 1 31) 1))`, Want: `"2024-02-07"`}},
}, {
	Name: ".minusWeeks", Args: "[date n]", Fn: mover(-1, "Weeks"),
	Doc:      "Returns the date n weeks earlier.",
	Examples: examples{{Source: `(str (.minusWeeks (LocalDate/of 2024 1 31) 1))`, Want: `"2024-01-24"`}},
}, {
	Name: ".plusHours", Args: "[date n]", Fn: mover(1, "Hours"),
	Doc:      "Returns the date n hours later.",
	Examples: examples{{Source: `(str (.plusHours (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-31T10:30:15"`}},
}, {
	Name: ".minusHours", Args: "[date n]", Fn: mover(-1, "Hours"),
	Doc:      "Returns the date n hours earlier.",
	Examples: examples{{Source: `(str (.minusHours (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-31T08:30:15"`}},
}, {
	Name: ".plusMinutes", Args: "[date n]", Fn: mover(1, "Minutes"),
	Doc:      "Returns the date n minutes later.",
	Examples: examples{{Source: `(str (.plusMinutes (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-31T09:31:15"`}},
}, {
	Name: ".minusMinutes", Args: "[date n]", Fn: mover(-1, "Minutes"),
	Doc:      "Returns the date n minutes earlier.",
	Examples: examples{{Source: `(str (.minusMinutes (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-31T09:29:15"`}},
}, {
	Name: ".plusSeconds", Args: "[date n]", Fn: mover(1, "Seconds"),
	Doc:      "Returns the date n seconds later.",
	Examples: examples{{Source: `(str (.plusSeconds (Instant/ofEpochSecond 90000) 1))`, Want: `"1970-01-02T01:00:01Z"`}},
}, {
	Name: ".minusSeconds", Args: "[date n]", Fn: mover(-1, "Seconds"),
	Doc:      "Returns the date n seconds earlier.",
	Examples: examples{{Source: `(str (.minusSeconds (Instant/ofEpochSecond 90000) 1))`, Want: `"1970-01-02T00:59:59Z"`}},
}, {
	Name: ".plusMillis", Args: "[date n]", Fn: mover(1, "Millis"),
	Doc:      "Returns the date n milliseconds later.",
	Examples: examples{{Source: `(str (.plusMillis (Instant/ofEpochSecond 90000) 1))`, Want: `"1970-01-02T01:00:00.001Z"`}},
}, {
	Name: ".minusMillis", Args: "[date n]", Fn: mover(-1, "Millis"),
	Doc:      "Returns the date n milliseconds earlier.",
	Examples: examples{{Source: `(str (.minusMillis (Instant/ofEpochSecond 90000) 1))`, Want: `"1970-01-02T00:59:59.999Z"`}},
}, {
	Name: ".plusNanos", Args: "[date n]", Fn: mover(1, "Nanos"),
	Doc:      "Returns the date n nanoseconds later.",
	Examples: examples{{Source: `(str (.plusNanos (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-31T09:30:15.000000001"`}},
}, {
	Name: ".minusNanos", Args: "[date n]", Fn: mover(-1, "Nanos"),
	Doc:      "Returns the date n nanoseconds earlier.",
	Examples: examples{{Source: `(str (.minusNanos (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-31T09:30:14.999999999"`}},
}, {
	Name: ".plus", Args: "[date amount] [date n unit]", Fn: amountMover(1),
	Doc:      "Returns the date a Duration, a Period or n of a ChronoUnit later.",
	Examples: examples{{Source: `(str (.plus (LocalDate/of 2024 1 31) (Period/ofMonths 1)))`, Want: `"2024-02-29"`}},
}, {
	Name: ".minus", Args: "[date amount] [date n unit]", Fn: amountMover(-1),
	Doc:      "Returns the date a Duration, a Period or n of a ChronoUnit earlier.",
	Examples: examples{{Source: `(str (.minus (Instant/ofEpochSecond 90000) 1 ChronoUnit/DAYS))`, Want: `"1970-01-01T01:00:00Z"`}},
}, {
	Name: ".between", Args: "[unit start end]", Fn: unitsBetween,
	Doc:      "Returns the whole units from start to end.",
	Examples: examples{{Source: `(.between ChronoUnit/MONTHS (LocalDate/of 2024 1 31) (LocalDate/of 2024 3 30))`, Want: `1`}},
}, {
	Name: ".until", Args: "[start end] [start end unit]", Fn: until,
	Doc:      "Is Period/between, or with a unit .between.",
	Examples: examples{{Source: `(.until (LocalDate/of 2024 1 31) (LocalDate/of 2024 3 1) ChronoUnit/DAYS)`, Want: `30`}},
}, {
	Name: ".isEqual", Args: "[x y]", Fn: dateOrder(0, javatime.Temporal),
	Doc:      "Tests whether two dates are at the same time, whatever their zones.",
	Examples: examples{{Source: `(.isEqual (LocalDate/of 2024 1 31) (LocalDate/of 2024 1 31))`, Want: `true`}},
}, {
	Name: ".truncatedTo", Args: "[time unit]", Fn: truncatedTo,
	Doc:      "Returns the time rounded down to a whole unit.",
	Examples: examples{{Source: `(str (.truncatedTo (LocalDateTime/of 2024 1 31 9 30 15) ChronoUnit/HOURS))`, Want: `"2024-01-31T09:00"`}},
}, {
	Name: "ChronoUnit/NANOS", Const: value.FrozenString("Nanos"),
	Doc:      "The unit of nanoseconds.",
	Examples: examples{{Source: `(str ChronoUnit/NANOS)`, Want: `"Nanos"`}},
}, {
	Name: "ChronoUnit/MICROS", Const: value.FrozenString("Micros"),
	Doc:      "The unit of microseconds.",
	Examples: examples{{Source: `(str ChronoUnit/MICROS)`, Want: `"Micros"`}},
}, {
	Name: "ChronoUnit/MILLIS", Const: value.FrozenString("Millis"),
	Doc:      "The unit of milliseconds.",
	Examples: examples{{Source: `(str ChronoUnit/MILLIS)`, Want: `"Millis"`}},
}, {
	Name: "ChronoUnit/SECONDS", Const: value.FrozenString("Seconds"),
	Doc:      "The unit of seconds.",
	Examples: examples{{Source: `(str ChronoUnit/SECONDS)`, Want: `"Seconds"`}},
}, {
	Name: "ChronoUnit/MINUTES", Const: value.FrozenString("Minutes"),
	Doc:      "The unit of minutes.",
	Examples: examples{{Source: `(str ChronoUnit/MINUTES)`, Want: `"Minutes"`}},
}, {
	Name: "ChronoUnit/HOURS", Const: value.FrozenString("Hours"),
	Doc:      "The unit of hours.",
	Examples: examples{{Source: `(str ChronoUnit/HOURS)`, Want: `"Hours"`}},
}, {
	Name: "ChronoUnit/DAYS", Const: value.FrozenString("Days"),
	Doc:      "The unit of days.",
	Examples: examples{{Source: `(str ChronoUnit/DAYS)`, Want: `"Days"`}},
}, {
	Name: "ChronoUnit/WEEKS", Const: value.FrozenString("Weeks"),
	Doc:      "The unit of weeks.",
	Examples: examples{{Source: `(str ChronoUnit/WEEKS)`, Want: `"Weeks"`}},
}, {
	Name: "ChronoUnit/MONTHS", Const: value.FrozenString("Months"),
	Doc:      "The unit of months.",
	Examples: examples{{Source: `(str ChronoUnit/MONTHS)`, Want: `"Months"`}},
}, {
	Name: "ChronoUnit/YEARS", Const: value.FrozenString("Years"),
	Doc:      "The unit of years.",
	Examples: examples{{Source: `(str ChronoUnit/YEARS)`, Want: `"Years"`}},
}, {
	Name: "Duration/ofDays", Args: "[n]", Fn: durationOf("Days"),
	Doc:      "Returns a Duration of n days.",
	Examples: examples{{Source: `(str (Duration/ofDays 90))`, Want: `"PT2160H"`}},
}, {
	Name: "Duration/ofHours", Args: "[n]", Fn: durationOf("Hours"),
	Doc:      "Returns a Duration of n hours.",
	Examples: examples{{Source: `(str (Duration/ofHours 90))`, Want: `"PT90H"`}},
}, {
	Name: "Duration/ofMinutes", Args: "[n]", Fn: durationOf("Minutes"),
	Doc:      "Returns a Duration of n minutes.",
	Examples: examples{{Source: `(str (Duration/ofMinutes 90))`, Want: `"PT1H30M"`}},
}, {
	Name: "Duration/ofSeconds", Args: "[n]", Fn: durationOf("Seconds"),
	Doc:      "Returns a Duration of n seconds.",
	Examples: examples{{Source: `(str (Duration/ofSeconds 90))`, Want: `"PT1M30S"`}},
}, {
	Name: "Duration/ofMillis", Args: "[n]", Fn: durationOf("Millis"),
	Doc:      "Returns a Duration of n milliseconds.",
	Examples: examples{{Source: `(str (Duration/ofMillis 90))`, Want: `"PT0.09S"`}},
}, {
	Name: "Duration/ofNanos", Args: "[n]", Fn: durationOf("Nanos"),
	Doc:      "Returns a Duration of n nanoseconds.",
	Examples: examples{{Source: `(str (Duration/ofNanos 90))`, Want: `"PT0.00000009S"`}},
}, {
	Name: "Duration/of", Args: "[n unit]", Fn: durationOfUnits,
	Doc:      "Returns a Duration of n units.",
	Examples: examples{{Source: `(str (Duration/of 90 ChronoUnit/MINUTES))`, Want: `"PT1H30M"`}},
}, {
	Name: "Duration/parse", Args: "[s]", Fn: dateParser(javatime.ParseDuration, "P1DT2H3M4.5S"),
	Doc:      "Returns the Duration that s spells.",
	Examples: examples{{Source: `(str (Duration/parse "P1DT2H3M4.5S"))`, Want: `"PT26H3M4.5S"`}},
}, {
	Name: "Duration/ZERO", Const: value.FrozenObject(javatime.Time{Class: javatime.Duration}),
	Doc:      "No time.",
	Examples: examples{{Source: `(str Duration/ZERO)`, Want: `"PT0S"`}},
}, {
	Name: ".getSeconds", Args: "[duration]", Fn: durationIn(1),
	Doc:      "Is .toSeconds.",
	Examples: examples{{Source: `(.getSeconds (Duration/ofMillis 93784005))`, Want: `93784`}},
}, {
	Name: ".toDaysPart", Args: "[duration]", Fn: durationIn(javatime.Day),
	Doc:      "Is .toDays.",
	Examples: examples{{Source: `(.toDaysPart (Duration/ofMillis 93784005))`, Want: `1`}},
}, {
	Name: ".toHoursPart", Args: "[duration]", Fn: durationPart(javatime.Hour, javatime.Day),
	Doc:      "Returns the hours beyond whole days.",
	Examples: examples{{Source: `(.toHoursPart (Duration/ofMillis 93784005))`, Want: `2`}},
}, {
	Name: ".toMinutesPart", Args: "[duration]", Fn: durationPart(javatime.Minute, javatime.Hour),
	Doc:      "Returns the minutes beyond whole hours.",
	Examples: examples{{Source: `(.toMinutesPart (Duration/ofMillis 93784005))`, Want: `3`}},
}, {
	Name: ".toSecondsPart", Args: "[duration]", Fn: durationPart(1, javatime.Minute),
	Doc:      "Returns the seconds beyond whole minutes.",
	Examples: examples{{Source: `(.toSecondsPart (Duration/ofMillis 93784005))`, Want: `4`}},
}, {
	Name: ".toMillisPart", Args: "[duration]", Fn: durationReader(millisPart),
	Doc:      "Returns the milliseconds beyond whole seconds.",
	Examples: examples{{Source: `(.toMillisPart (Duration/ofMillis 93784005))`, Want: `5`}},
}, {
	Name: ".isNegative", Args: "[duration]", Fn: durationReader(isNegativeDuration),
	Doc:      "Tests whether a Duration is below zero.",
	Examples: examples{{Source: `(.isNegative (Duration/ofMillis 93784005))`, Want: `false`}},
}, {
	Name: ".isZero", Args: "[duration]", Fn: durationReader(isZeroDuration),
	Doc:      "Tests whether a Duration is zero.",
	Examples: examples{{Source: `(.isZero Duration/ZERO)`, Want: `true`}},
}, {
	Name: ".negated", Args: "[duration]", Fn: negatedDuration,
	Doc:      "Returns a Duration with the other sign.",
	Examples: examples{{Source: `(str (.negated (Duration/ofMillis 93784005)))`, Want: `"PT-26H-3M-4.005S"`}},
}, {
	Name: ".abs", Args: "[x] [x context]", Fn: javaAbs,
	Doc:      "Returns a Duration or a decimal without its sign.",
	Examples: examples{{Source: `[(str (.abs (Duration/ofHours -1))) (.abs -1.50M)]`, Want: `["PT1H" 1.50M]`}},
}, {
	Name: ".multipliedBy", Args: "[duration n]", Fn: multipliedBy,
	Doc:      "Returns a Duration n times as long.",
	Examples: examples{{Source: `(str (.multipliedBy (Duration/ofMillis 1500) 3))`, Want: `"PT4.5S"`}},
}, {
	Name: "Period/between", Args: "[start end]", Fn: periodBetween,
	Doc:      "Returns the years, months and days from one LocalDate to another.",
	Examples: examples{{Source: `(str (Period/between (LocalDate/of 2024 1 31) (LocalDate/of 2025 3 1)))`, Want: `"P1Y1M1D"`}},
}, {
	Name: "Period/of", Args: "[years months days]",
	Fn:       periodOf(javatime.Period{Years: 1}, javatime.Period{Months: 1}, javatime.Period{Days: 1}),
	Doc:      "Returns a length of time on the calendar.",
	Examples: examples{{Source: `(str (Period/of 1 0 3))`, Want: `"P1Y3D"`}},
}, {
	Name: "Period/parse", Args: "[s]", Fn: parsePeriod,
	Doc:      "Returns the Period that s spells.",
	Examples: examples{{Source: `(str (Period/parse "P1Y2W"))`, Want: `"P1Y14D"`}},
}, {
	Name: "Period/ofYears", Args: "[n]", Fn: periodOf(javatime.Period{Years: 1}),
	Doc:      "Returns a Period of n years.",
	Examples: examples{{Source: `(str (Period/ofYears 2))`, Want: `"P2Y"`}},
}, {
	Name: "Period/ofMonths", Args: "[n]", Fn: periodOf(javatime.Period{Months: 1}),
	Doc:      "Returns a Period of n months.",
	Examples: examples{{Source: `(str (Period/ofMonths 2))`, Want: `"P2M"`}},
}, {
	Name: "Period/ofWeeks", Args: "[n]", Fn: periodOf(javatime.Period{Days: 7}),
	Doc:      "Returns a Period of n weeks.",
	Examples: examples{{Source: `(str (Period/ofWeeks 2))`, Want: `"P14D"`}},
}, {
	Name: "Period/ofDays", Args: "[n]", Fn: periodOf(javatime.Period{Days: 1}),
	Doc:      "Returns a Period of n days.",
	Examples: examples{{Source: `(str (Period/ofDays 2))`, Want: `"P2D"`}},
}, {
	Name: ".getYears", Args: "[period]", Fn: periodField(func(p javatime.Period) int64 { return p.Years }),
	Doc:      "Returns the part of a Period that is years.",
	Examples: examples{{Source: `(.getYears (Period/of 1 2 3))`, Want: `1`}},
}, {
	Name: ".getMonths", Args: "[period]", Fn: periodField(func(p javatime.Period) int64 { return p.Months }),
	Doc:      "Returns the part of a Period that is months.",
	Examples: examples{{Source: `(.getMonths (Period/of 1 2 3))`, Want: `2`}},
}, {
	Name: ".getDays", Args: "[period]", Fn: periodField(func(p javatime.Period) int64 { return p.Days }),
	Doc:      "Returns the part of a Period that is days.",
	Examples: examples{{Source: `(.getDays (Period/of 1 2 3))`, Want: `3`}},
}, {
	Name: ".toTotalMonths", Args: "[period]", Fn: periodField(func(p javatime.Period) int64 { return 12*p.Years + p.Months }),
	Doc:      "Returns the years and months of a Period, in months.",
	Examples: examples{{Source: `(.toTotalMonths (Period/of 1 2 3))`, Want: `14`}},
}}

func unitArgument(a eval.Args, i int) (javatime.Unit, error) {
	if a[i].Is(value.KindString) {
		if unit, ok := javatime.UnitNamed(a[i].Text()); ok {
			return unit, nil
		}
	}
	return javatime.Unit{}, wantJavaType(a, i, "a ChronoUnit")
}

func later(t *eval.Thread, d javatime.Time, n int64, unit javatime.Unit) (value.Value, error) {
	d, ok := d.Plus(n, unit)
	if !ok {
		return value.Nil, dateOutOfRange()
	}
	return dateValue(t, d)
}

// mover makes a method such as plusDays.
func mover(sign int64, unitName string) eval.Func {
	unit, _ := javatime.UnitNamed(unitName)
	return func(t *eval.Thread, a eval.Args) (value.Value, error) { return moved(t, a, sign, unit) }
}

func moved(t *eval.Thread, a eval.Args, sign int64, unit javatime.Unit) (value.Value, error) {
	d, err := dateArgument(a, 0, unit.Classes())
	if err != nil {
		return value.Nil, err
	}
	n, err := javaLongArgument(a, 1)
	if err != nil {
		return value.Nil, err
	}
	return later(t, d, sign*n, unit)
}

// amountMover makes plus or minus.
func amountMover(sign int64) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 3 {
			unit, err := unitArgument(a, 2)
			if err != nil {
				return value.Nil, err
			}
			return moved(t, a, sign, unit)
		}
		if names, n := enumOf(a[0]); n > 0 {
			steps, err := javaLongArgument(a, 1)
			count := int64(len(names))
			return value.FrozenString(names[(int64(n-1)+sign*(steps%count)+count)%count]), err
		}
		if p, ok := a[1].Object().(javatime.Period); ok {
			return movedByPeriod(t, a, sign, p)
		}
		d, err := dateArgument(a, 0, javatime.WithClock|javatime.Instant|javatime.Duration)
		if err != nil {
			return value.Nil, err
		}
		amount, err := dateArgument(a, 1, javatime.Duration)
		if err != nil {
			return value.Nil, err
		}
		if sign < 0 {
			amount = amount.Negated()
		}
		return dateValue(t, d.Add(amount))
	}
}

func movedByPeriod(t *eval.Thread, a eval.Args, sign int64, p javatime.Period) (value.Value, error) {
	classes, months := javatime.WithDay, 12*p.Years+p.Months
	if months == 0 {
		classes |= javatime.Instant
	}
	if p.Days == 0 {
		classes |= javatime.YearMonth
	}
	d, err := dateArgument(a, 0, classes)
	if err != nil {
		return value.Nil, err
	}
	d, ok := d.Plus(sign*months, javatime.Months)
	if !ok {
		return value.Nil, dateOutOfRange()
	}
	return later(t, d, sign*p.Days, javatime.Days)
}

// datesAlike returns two arguments, the first of one of the classes, and the second as one of the same.
func datesAlike(a eval.Args, classes javatime.Class) (start, end javatime.Time, err error) {
	if start, err = dateArgument(a, 0, classes&javatime.Temporal); err != nil {
		return start, end, err
	}
	richer := javatime.Zoned
	switch start.Class {
	case javatime.YearMonth, javatime.LocalDate:
		richer = javatime.WithDay
	case javatime.LocalTime, javatime.LocalDateTime:
		richer |= javatime.LocalDateTime
	}
	end, err = dateArgument(a, 1, start.Class|richer)
	return start, end.As(start.Class), err
}

func unitsBetween(_ *eval.Thread, a eval.Args) (value.Value, error) { return countUnits(a[1:], a, 0) }

func until(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 2 {
		return periodBetween(t, a)
	}
	return countUnits(a, a, 2)
}

// countUnits counts from one of the dates to the other, in the unit that is argument i.
func countUnits(dates, a eval.Args, i int) (value.Value, error) {
	unit, err := unitArgument(a, i)
	if err != nil {
		return value.Nil, err
	}
	start, end, err := datesAlike(dates, unit.Classes())
	if err != nil {
		return value.Nil, err
	}
	n, ok := start.Until(end, unit)
	if !ok {
		return value.Nil, dateOutOfRange()
	}
	return value.Int(n), nil
}

func truncatedTo(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.WithClock|javatime.Instant)
	if err != nil {
		return value.Nil, err
	}
	unit, err := unitArgument(a, 1)
	if err != nil || unit.Months > 0 || unit.Length > javatime.Days.Length {
		return value.Nil, wantJavaType(a, 1, "a ChronoUnit of a day or less").WithClass(fault.DateTime)
	}
	return dateValue(t, d.WithWall(d.Wall().Truncate(unit.Length)))
}

func durationOf(unitName string) eval.Func {
	unit, _ := javatime.UnitNamed(unitName)
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := javaLongArgument(a, 0)
		if err != nil {
			return value.Nil, err
		}
		return later(t, javatime.Time{Class: javatime.Duration}, n, unit)
	}
}

func durationOfUnits(t *eval.Thread, a eval.Args) (value.Value, error) {
	unit, err := unitArgument(a, 1)
	if err != nil || unit.Classes()&javatime.Duration == 0 {
		return value.Nil, wantJavaType(a, 1, "a ChronoUnit of a day or less").WithClass(fault.DateTime)
	}
	return durationOf(a[1].Text())(t, a)
}

func durationReader(read func(d javatime.Time) value.Value) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, javatime.Duration)
		return read(d), err
	}
}

func isNegativeDuration(d javatime.Time) value.Value { return value.Bool(d.Seconds < 0) }
func isZeroDuration(d javatime.Time) value.Value     { return value.Bool(d.Seconds == 0 && d.Nanos == 0) }
func millisPart(d javatime.Time) value.Value         { return value.Int(int64(d.Nanos) / 1e6) }

func durationPart(unit, whole int64) eval.Func {
	return durationReader(func(d javatime.Time) value.Value { return value.Int(d.Seconds % whole / unit) })
}

func negatedDuration(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.Duration)
	if err != nil {
		return value.Nil, err
	}
	return dateValue(t, d.Negated())
}

func javaAbs(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, ok := a[0].Object().(javatime.Time)
	switch {
	case !ok || len(a) > 1:
		return unaryMethod(mathContext.abs)(t, a)
	case d.Class == javatime.Duration && d.Seconds >= 0:
		return a[0], nil
	}
	return negatedDuration(t, a)
}

func multipliedBy(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.Duration)
	if err != nil {
		return value.Nil, err
	}
	n, err := javaLongArgument(a, 1)
	if err != nil {
		return value.Nil, err
	}
	seconds, secondsFit := multiply64(d.Seconds, n)
	nanos, nanosFit := multiply64(int64(d.Nanos), n)
	if !secondsFit || !nanosFit {
		return value.Nil, dateOutOfRange()
	}
	return later(t, javatime.Time{Class: javatime.Duration, Seconds: seconds}, nanos, javatime.Unit{Length: time.Nanosecond})
}

// periodOf makes a Period of the sum of each argument times its unit.
func periodOf(units ...javatime.Period) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		var p javatime.Period
		for i, unit := range units {
			n, err := javaLongArgument(a, i)
			if err != nil {
				return value.Nil, err
			}
			if n != int64(int32(n)) {
				return value.Nil, dateOutOfRange()
			}
			p.Years += n * unit.Years
			p.Months += n * unit.Months
			p.Days += n * unit.Days
		}
		return t.NewObject(p, javatime.Size), nil
	}
}

func periodBetween(t *eval.Thread, a eval.Args) (value.Value, error) {
	start, end, err := datePair(a, javatime.LocalDate)
	if err != nil {
		return value.Nil, err
	}
	return t.NewObject(javatime.PeriodBetween(start, end), javatime.Size), nil
}

func parsePeriod(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	p, ok := javatime.ParsePeriod(text)
	if !ok {
		return value.Nil, badJavaValue(a[0], "the text is not a Period in the form P1Y2M3D").WithClass(fault.DateTimeParse)
	}
	return t.NewObject(p, javatime.Size), nil
}

func periodField(field func(p javatime.Period) int64) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		p, ok := a[0].Object().(javatime.Period)
		if !ok {
			return value.Nil, wantJavaType(a, 0, "a Period")
		}
		return value.Int(field(p)), nil
	}
}
