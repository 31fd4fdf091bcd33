package stdlib

import (
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

var dates = []eval.Builtin{{
	Name: "LocalDate/parse", Args: "[s] [s formatter]", Fn: patternParser(javatime.LocalDate, dateParser(javatime.ParseLocalDate, "2024-02-29")),
	Doc:      "Returns the day that s spells as year-month-day, or as the formatter says.",
	Examples: examples{{Source: `(LocalDate/parse "2024-02-28")`, Want: `#java[java.time.LocalDate 2024-02-28]`}},
}, {
	Name: "LocalDate/of", Args: "[year month day]", Fn: dateOfFields(javatime.LocalDate, javatime.YearField),
	Doc:      "Returns the day with that year, month from 1, and day of the month.",
	Examples: examples{{Source: `(str (LocalDate/of 2024 5 9))`, Want: `"2024-05-09"`}},
}, {
	Name: ".plusDays", Args: "[date n]", Fn: mover(1, "Days"),
	Doc:      "Returns the date n days later.",
	Examples: examples{{Source: `(str (.plusDays (LocalDate/parse "2024-02-28") 2))`, Want: `"2024-03-01"`}},
}, {
	Name: ".minusDays", Args: "[date n]", Fn: mover(-1, "Days"),
	Doc:      "Returns the date n days earlier.",
	Examples: examples{{Source: `(str (.minusDays (LocalDate/parse "2024-02-28") 28))`, Want: `"2024-01-31"`}},
}, {
	Name: ".toEpochDay", Args: "[date]", Fn: dateField(javatime.LocalDate, func(d time.Time) int { return int(d.Unix() / javatime.Day) }),
	Doc:      "Returns the days from 1970-01-01 to a LocalDate.",
	Examples: examples{{Source: `(.toEpochDay (LocalDate/parse "1969-12-31"))`, Want: `-1`}},
}, {
	Name: ".getYear", Args: "[date]", Fn: dateField(javatime.WithMonth, time.Time.Year),
	Doc:      "Returns the year of a date.",
	Examples: examples{{Source: `(.getYear (LocalDate/parse "2024-02-28"))`, Want: `2024`}},
}, {
	Name: ".getMonthValue", Args: "[date]", Fn: dateField(javatime.WithMonth, func(d time.Time) int { return int(d.Month()) }),
	Doc:      "Returns the month of a date, from 1 to 12.",
	Examples: examples{{Source: `(.getMonthValue (LocalDate/parse "2024-02-28"))`, Want: `2`}},
}, {
	Name: ".getDayOfMonth", Args: "[date]", Fn: dateField(javatime.WithDay, time.Time.Day),
	Doc:      "Returns the day of the month of a date.",
	Examples: examples{{Source: `(.getDayOfMonth (LocalDate/parse "2024-02-28"))`, Want: `28`}},
}, {
	Name: ".getDayOfWeek", Args: "[date]", Fn: dateReader(javatime.WithDay, weekdayOf),
	Doc:      "Returns the English name of a date's weekday, in capitals.",
	Examples: examples{{Source: `(.getDayOfWeek (LocalDate/parse "2024-02-28"))`, Want: `"WEDNESDAY"`}},
}, {
	Name: ".isBefore", Args: "[x y]", Fn: dateOrder(-1, javatime.Temporal),
	Doc:      "Tests whether a date or a time is earlier than another.",
	Examples: examples{{Source: `(.isBefore (LocalDate/parse "2024-02-28") (LocalDate/of 2025 1 1))`, Want: `true`}},
}, {
	Name: ".isAfter", Args: "[x y]", Fn: dateOrder(1, javatime.Temporal),
	Doc:      "Tests whether a date or a time is later than another.",
	Examples: examples{{Source: `(.isAfter (LocalDate/parse "2024-02-28") (LocalDate/parse "2024-02-28"))`, Want: `false`}},
}, {
	Name: "Instant/parse", Args: "[s]", Fn: dateParser(javatime.ParseInstant, "2024-02-29T13:45:00Z"),
	Doc:      "Returns the moment that s spells as an ISO date and time, with an offset or Z.",
	Examples: examples{{Source: `(str (Instant/parse "2024-01-02T03:04:05.12+01:00"))`, Want: `"2024-01-02T02:04:05.120Z"`}},
}, {
	Name: "Instant/ofEpochMilli", Args: "[ms]", Fn: dateOfMillis(javatime.Instant),
	Doc:      "Returns the moment ms milliseconds into 1970.",
	Examples: examples{{Source: `(str (Instant/ofEpochMilli 1500))`, Want: `"1970-01-01T00:00:01.500Z"`}},
}, {
	Name: "Instant/ofEpochSecond", Args: "[seconds] [seconds nanos]", Fn: ofSeconds(javatime.Instant),
	Doc:      "Returns the moment so many seconds into 1970.",
	Examples: examples{{Source: `(str (Instant/ofEpochSecond 86400))`, Want: `"1970-01-02T00:00:00Z"`}},
}, {
	Name: ".toEpochMilli", Args: "[instant]", Fn: millisOf(javatime.Instant),
	Doc:      "Returns the milliseconds from the start of 1970 to an Instant.",
	Examples: examples{{Source: `(.toEpochMilli (Instant/parse "2024-01-02T03:04:05Z"))`, Want: `1704164645000`}},
}, {
	Name: "Duration/between", Args: "[start end]", Fn: durationBetween,
	Doc:      "Returns the time from one moment or time to another.",
	Examples: examples{{Source: `(str (Duration/between (Instant/ofEpochSecond 0) (Instant/ofEpochMilli 3723500)))`, Want: `"PT1H2M3.5S"`}},
}, {
	Name: ".toDays", Args: "[duration]", Fn: durationIn(javatime.Day),
	Doc:      "Returns the whole days in a Duration.",
	Examples: examples{{Source: `(.toDays (Duration/between (Instant/ofEpochSecond 0) (Instant/ofEpochSecond 90061)))`, Want: `1`}},
}, {
	Name: ".toHours", Args: "[duration]", Fn: durationIn(javatime.Hour),
	Doc:      "Returns the whole hours in a Duration.",
	Examples: examples{{Source: `(.toHours (Duration/between (Instant/ofEpochSecond 0) (Instant/ofEpochSecond 90061)))`, Want: `25`}},
}, {
	Name: ".toMinutes", Args: "[duration]", Fn: durationIn(javatime.Minute),
	Doc:      "Returns the whole minutes in a Duration.",
	Examples: examples{{Source: `(.toMinutes (Duration/between (Instant/ofEpochSecond 0) (Instant/ofEpochSecond 90061)))`, Want: `1501`}},
}, {
	Name: ".toSeconds", Args: "[duration]", Fn: durationIn(1),
	Doc:      "Returns the whole seconds in a Duration.",
	Examples: examples{{Source: `(.toSeconds (Duration/between (Instant/ofEpochSecond 0) (Instant/ofEpochSecond 90061)))`, Want: `90061`}},
}, {
	Name: ".toMillis", Args: "[duration]", Fn: millisOf(javatime.Duration),
	Doc:      "Returns the whole milliseconds in a Duration.",
	Examples: examples{{Source: `(.toMillis (Duration/between (Instant/ofEpochSecond 2) (Instant/ofEpochSecond 0)))`, Want: `-2000`}},
}, {
	Name: "java.util.Date.", Args: "[] [x]", Fn: newUtilDate,
	Doc:      "Returns the Date of now, of x milliseconds into 1970, or of English text, which is in UTC unless it says otherwise.",
	Examples: examples{{Source: `(str (java.util.Date. "Tue, 5 Jan 2021 10:00:00 +0100"))`, Want: `"2021-01-05T09:00:00Z"`}},
	Traits:   hasEffects,
}, {
	Name: ".getTime", Args: "[date]", Fn: millisOf(javatime.Date),
	Doc:      "Returns the milliseconds from the start of 1970 to a Date.",
	Examples: examples{{Source: `(.getTime (java.util.Date. "Jan 5 2021 10:00:00 GMT"))`, Want: `1609840800000`}},
}, {
	Name: "inst?", Args: "[x]", Fn: valueTest(isInstant),
	Doc:      "Tests whether x is an Instant or a Date.",
	Examples: examples{{Source: `(inst? (LocalDate/of 2024 1 2))`, Want: `false`}},
}, {
	Name: "inst-ms", Args: "[inst]", Fn: millisOf(javatime.Instant | javatime.Date),
	Doc:      "Returns the milliseconds from 1970 to an Instant or a Date.",
	Examples: examples{{Source: `(inst-ms (Instant/ofEpochSecond 2))`, Want: `2000`}},
}, {
	Name: ".before", Args: "[x y]", Fn: dateOrder(-1, javatime.Date),
	Doc:      "Tests whether a Date is earlier than another.",
	Examples: examples{{Source: `(.before (java.util.Date. 0) (java.util.Date. 1))`, Want: `true`}},
}, {
	Name: ".after", Args: "[x y]", Fn: dateOrder(1, javatime.Date),
	Doc:      "Tests whether a Date is later than another.",
	Examples: examples{{Source: `(.after (java.util.Date. 0) (java.util.Date. 1))`, Want: `false`}},
}, {
	Name: "System/currentTimeMillis", Args: "[]", Fn: currentTimeMillis,
	Doc:      "Returns the milliseconds from the start of 1970 to now.",
	Examples: examples{{Source: `(int? (System/currentTimeMillis))`, Want: `true`}},
	Traits:   hasEffects,
}}

func isDate(v value.Value) bool {
	_, ok := v.Object().(javatime.Time)
	return ok
}

func isInstant(v value.Value) bool {
	d, ok := v.Object().(javatime.Time)
	return ok && d.Class&(javatime.Instant|javatime.Date) != 0
}

// dateArgument returns argument i, which is of one of the classes.
func dateArgument(a eval.Args, i int, classes javatime.Class) (javatime.Time, error) {
	d, ok := a[i].Object().(javatime.Time)
	if ok && d.Class&classes != 0 {
		return d, nil
	}
	e := wantJavaType(a, i, classes.String())
	if ok {
		e = e.WithClass(fault.DateTime)
	}
	switch {
	case a[i].Is(value.KindString):
		e.Hint = "LocalDate/parse and Instant/parse read a date from text"
	case a[i].IsNumber():
		e.Hint = "Instant/ofEpochMilli and Instant/ofEpochSecond make a date of a number"
	case !ok || d.Class == javatime.Duration:
	case d.Class == javatime.LocalDate:
		e.Hint = "count days with (.between ChronoUnit/DAYS start end), or take midnight: (.toInstant (.atStartOfDay date ZoneOffset/UTC))"
	case d.Class == javatime.Instant && classes&javatime.WithMonth != 0:
		e.Hint = "an Instant has a day and a time only in a zone: (.atZone x ZoneOffset/UTC)"
	case !isInstant(a[i]):
		e.Hint = ".toLocalDate, .toLocalDateTime, .atZone and .toInstant convert a date"
	default:
		e.Hint = "inst-ms gives its milliseconds, which Instant/ofEpochMilli and java.util.Date. take"
	}
	return d, e
}

func dateValue(t *eval.Thread, d javatime.Time) (value.Value, error) {
	if !d.InRange() {
		return value.Nil, dateOutOfRange()
	}
	return t.NewObject(d, d.Bytes()), nil
}

func dateOutOfRange() error {
	return fault.New(fault.JavaDomainError, "the date is beyond the year %d", javatime.MaxYear).WithClass(fault.DateTime)
}

func dateParser(parse func(string) (javatime.Time, bool), example string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if d, ok := a[0].Object().(javatime.Time); ok { // as a Go host's time is
			_, text, _ := d.Print()
			a[0] = t.NewString(text)
		}
		text, err := numberText(t, a)
		if err != nil {
			return value.Nil, err
		}
		d, ok := parse(text)
		if !ok {
			e := badJavaValue(a[0], "the text is not a real date in the form %s", example).WithClass(fault.DateTimeParse)
			if len(text) != len(example) { // otherwise the form is probably right
				e.Hint = `LocalDate/parse reads a day alone, such as (subs s 0 10); Instant/parse needs a time and an offset, such as (str day "T00:00:00Z")`
			}
			return value.Nil, e
		}
		return dateValue(t, d)
	}
}

// datePair returns two arguments of the same class, which is one of the classes.
func datePair(a eval.Args, classes javatime.Class) (x, y javatime.Time, err error) {
	if x, err = dateArgument(a, 0, classes); err == nil {
		y, err = dateArgument(a, 1, x.Class)
	}
	return x, y, err
}

func dateOrder(want int, classes javatime.Class) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		x, y, err := datePair(a, classes)
		return value.Bool(x.Order(y) == want), err
	}
}

func durationBetween(t *eval.Thread, a eval.Args) (value.Value, error) {
	start, end, err := datesAlike(a, javatime.WithClock|javatime.Instant)
	if err != nil {
		return value.Nil, err
	}
	return dateValue(t, javatime.Between(start, end))
}

func dateOfMillis(class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		ms, err := javaLongArgument(a, 0)
		if err != nil {
			return value.Nil, err
		}
		return dateValue(t, javatime.OfMillis(class, ms))
	}
}

// millisOf rounds a moment down and a Duration toward zero. The result may pass 64 bits.
func millisOf(class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, class)
		if err != nil {
			return value.Nil, err
		}
		seconds, nanos := d.Seconds, int64(d.Nanos)
		if class == javatime.Duration {
			seconds, nanos = d.TowardZero()
		}
		ms, err := multiply(t, value.Int(seconds), value.Int(1000))
		if err != nil {
			return value.Nil, err
		}
		return add(t, ms, value.Int(nanos/1e6))
	}
}

func newUtilDate(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case len(a) == 0:
		return dateValue(t, javatime.OfMillis(javatime.Date, t.Now().UnixMilli()))
	case a[0].IsNumber():
		return dateOfMillis(javatime.Date)(t, a)
	case a[0].Is(value.KindString):
		return dateParser(javatime.ParseEnglish, "Jan 5 2021 10:00:00 GMT")(t, a)
	}
	return value.Nil, wantJavaType(a, 0, "milliseconds or a string")
}

func currentTimeMillis(t *eval.Thread, _ eval.Args) (value.Value, error) {
	return value.Int(t.Now().UnixMilli()), nil
}

// ofSeconds makes a class of seconds, and any nanoseconds.
func ofSeconds(class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		var nanos int64
		seconds, err := javaLongArgument(a, 0)
		if err == nil && len(a) > 1 {
			nanos, err = javaLongArgument(a, 1)
		}
		if err != nil {
			return value.Nil, err
		}
		return later(t, javatime.Time{Class: class, Seconds: seconds}, nanos, javatime.Unit{Length: time.Nanosecond})
	}
}
