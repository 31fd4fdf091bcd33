package stdlib

import (
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func durations() []eval.Builtin {
	return []eval.Builtin{{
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
		Name: "Duration/ofSeconds", Args: "[n] [n nanos]", Fn: ofSeconds(javatime.Duration),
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
		Name: ".isNegative", Args: "[duration]", Fn: isNegativeAmount,
		Doc:      "Tests whether a Duration, or any part of a Period, is below zero.",
		Examples: examples{{Source: `(.isNegative (Duration/ofMillis 93784005))`, Want: `false`}},
	}, {
		Name: ".isZero", Args: "[duration]", Fn: isZeroAmount,
		Doc:      "Tests whether a Duration or a Period is zero.",
		Examples: examples{{Source: `(.isZero Duration/ZERO)`, Want: `true`}},
	}, {
		Name: ".negated", Args: "[duration]", Fn: negatedDuration,
		Doc:      "Returns a Duration with the other sign.",
		Examples: examples{{Source: `(str (.negated (Duration/ofMillis 93784005)))`, Want: `"PT-26H-3M-4.005S"`}},
	}, {
		Name: ".abs", Args: "[x] [x context]", Fn: javaAbs,
		Doc:      "Returns a Duration, a decimal or an integer without its sign.",
		Examples: examples{{Source: `[(str (.abs (Duration/ofHours -1))) (.abs -1.50M)]`, Want: `["PT1H" 1.50M]`}},
	}, {
		Name: ".multipliedBy", Args: "[duration n]", Fn: multipliedBy,
		Doc:      "Returns a Duration n times as long.",
		Examples: examples{{Source: `(str (.multipliedBy (Duration/ofMillis 1500) 3))`, Want: `"PT4.5S"`}},
	}, {
		Name: ".dividedBy", Args: "[duration n] [duration other]", Fn: dividedDuration,
		Doc:      "Returns an nth of a Duration, or how often another fits in it.",
		Examples: examples{{Source: `(str (.dividedBy (Duration/ofHours 1) 8))`, Want: `"PT7M30S"`}},
	}, {
		Name: ".toNanos", Args: "[duration]", Fn: toNanos,
		Doc:      "Returns the nanoseconds in a Duration.",
		Examples: examples{{Source: `(.toNanos (Duration/ofMillis 2))`, Want: `2000000`}},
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
	}, {
		Name: ".normalized", Args: "[period]", Fn: normalizedPeriod,
		Doc:      "Returns a Period with each twelve months as a year.",
		Examples: examples{{Source: `(str (.normalized (Period/ofMonths 15)))`, Want: `"P1Y3M"`}},
	}}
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

// durationIn counts whole units. As in Java, a fraction of a second has been rounded down.
func durationIn(unit int64) eval.Func {
	return durationReader(func(d javatime.Time) value.Value { return value.Int(d.Seconds / unit) })
}

func millisPart(d javatime.Time) value.Value { return value.Int(int64(d.Nanos) / 1e6) }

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
		return keepingIntegers(unaryMethod(mathContext.abs))(t, a)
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

func normalizedPeriod(t *eval.Thread, a eval.Args) (value.Value, error) {
	p, ok := a[0].Object().(javatime.Period)
	if !ok {
		return value.Nil, wantJavaType(a, 0, "a Period")
	}
	months := 12*p.Years + p.Months
	return t.NewObject(javatime.Period{Years: months / 12, Months: months % 12, Days: p.Days}, javatime.Size), nil
}

func isNegativeAmount(_ *eval.Thread, a eval.Args) (value.Value, error) {
	if p, ok := a[0].Object().(javatime.Period); ok {
		return value.Bool(min(p.Years, p.Months, p.Days) < 0), nil
	}
	d, err := dateArgument(a, 0, javatime.Duration)
	return value.Bool(d.Seconds < 0), err
}

func isZeroAmount(_ *eval.Thread, a eval.Args) (value.Value, error) {
	if p, ok := a[0].Object().(javatime.Period); ok {
		return value.Bool(p == javatime.Period{}), nil
	}
	d, err := dateArgument(a, 0, javatime.Duration)
	return value.Bool(d.Seconds == 0 && d.Nanos == 0), err
}

// toNanos may pass 64 bits.
func toNanos(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.Duration)
	if err != nil {
		return value.Nil, err
	}
	whole, err := multiply(t, value.Int(d.Seconds), value.Int(1e9))
	if err != nil {
		return value.Nil, err
	}
	return add(t, whole, value.Int(int64(d.Nanos)))
}

func dividedDuration(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
	counts := isDate(a[1])
	if a[0], err = toNanos(t, a); err == nil && counts {
		a[1], err = toNanos(t, a[1:])
	}
	if err != nil {
		return value.Nil, err
	}
	if !isInteger(a[1]) {
		return value.Nil, wantJavaType(a, 1, "an integer or a Duration")
	}
	if a[0], err = quotient(t, a[0], a[1]); err != nil || counts {
		return a[0], err
	}
	seconds, err := quotient(t, a[0], value.Int(1e9))
	if err != nil {
		return value.Nil, err
	}
	nanos, err := remainder(t, a[0], value.Int(1e9))
	if err != nil {
		return value.Nil, err
	}
	return ofSeconds(javatime.Duration)(t, eval.Args{seconds, nanos})
}

// longerPeriod adds the second argument, times sign, to the years, months or days of p.
func longerPeriod(t *eval.Thread, a eval.Args, p javatime.Period, sign int64, unit javatime.Unit) (value.Value, error) {
	n, err := placesArg(a, 1)
	if err != nil {
		return value.Nil, err
	}
	part := &p.Years
	switch unit {
	case javatime.Days:
		part = &p.Days
	case javatime.Months:
		part = &p.Months
	}
	if *part += sign * int64(n); *part != int64(int32(*part)) {
		return value.Nil, dateOutOfRange()
	}
	return t.NewObject(p, javatime.Size), nil
}
