package stdlib

import (
	"cmp"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func dateMath() []eval.Builtin {
	return []eval.Builtin{{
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
		Name: ".datesUntil", Args: "[start end] [start end step]", Fn: datesUntil,
		Doc:      "Returns a vector of the days from start up to end, a day or a Period apart.",
		Examples: examples{{Source: `(mapv str (.datesUntil (LocalDate/of 2024 1 31) (LocalDate/of 2024 2 2)))`, Want: `["2024-01-31" "2024-02-01"]`}},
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
	}}
}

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
	if p, ok := a[0].Object().(javatime.Period); ok && (unit.Months > 0 || unit == javatime.Days) {
		return longerPeriod(t, a, p, sign, unit)
	}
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

func datesUntil(t *eval.Thread, a eval.Args) (value.Value, error) {
	start, end, err := datePair(a, javatime.LocalDate)
	if err != nil {
		return value.Nil, err
	}
	step, ok := javatime.Period{Days: 1}, true
	if len(a) == 3 {
		step, ok = a[2].Object().(javatime.Period)
	}
	months := 12*step.Years + step.Months
	direction := cmp.Compare(cmp.Or(months, step.Days), 0)
	switch {
	case !ok || direction == 0 || int64(direction)*step.Days < 0:
		return value.Nil, wantJavaType(a, 2, "a Period that goes one way").WithClass(fault.IllegalArgument)
	case start.Order(end) == direction:
		return value.Nil, badJavaValue(a[1], "the steps lead away from the end").WithClass(fault.IllegalArgument)
	}
	out, err := t.NewBuilder(0)
	if err != nil {
		return value.Nil, err
	}
	for i := int64(0); t.Step(textSteps) == nil; i++ {
		d, monthsFit := start.Plus(i*months, javatime.Months)
		d, daysFit := d.Plus(i*step.Days, javatime.Days)
		if !monthsFit || !daysFit || end.Order(d) != direction {
			break
		}
		out.Add(t.NewObject(d, d.Bytes()))
	}
	return out.Done()
}
