package stdlib

import (
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func dateFields() []eval.Builtin {
	return []eval.Builtin{{
		Name: "LocalDate/ofEpochDay", Args: "[n]", Fn: dateOfEpochDay,
		Doc:      "Returns the day n days after 1970-01-01.",
		Examples: examples{{Source: `(str (LocalDate/ofEpochDay 11))`, Want: `"1970-01-12"`}},
	}, {
		Name: "LocalDate/ofYearDay", Args: "[year n]", Fn: dateOfYearDay,
		Doc:      "Returns day n of a year, from 1.",
		Examples: examples{{Source: `(str (LocalDate/ofYearDay 2024 60))`, Want: `"2024-02-29"`}},
	}, {
		Name: "LocalDateTime/of", Args: "[date time] [year month day hour minute] [year month day hour minute second] [year month day hour minute second nano]",
		Fn:       dateOfFields(javatime.LocalDateTime, javatime.YearField),
		Doc:      "Returns a day and a time, in no zone.",
		Examples: examples{{Source: `(str (LocalDateTime/of 2024 1 31 9 30 15))`, Want: `"2024-01-31T09:30:15"`}},
	}, {
		Name: "LocalTime/of", Args: "[hour minute] [hour minute second] [hour minute second nano]",
		Fn:       dateOfFields(javatime.LocalTime, javatime.HourField),
		Doc:      "Returns a time of day.",
		Examples: examples{{Source: `(str (LocalTime/of 9 30))`, Want: `"09:30"`}},
	}, {
		Name: "LocalTime/MIDNIGHT", Const: value.FrozenObject(javatime.Time{Class: javatime.LocalTime}),
		Doc:      "The start of a day.",
		Examples: examples{{Source: `(str LocalTime/MIDNIGHT)`, Want: `"00:00"`}},
	}, {
		Name: "LocalTime/MIN", Const: value.FrozenObject(javatime.Time{Class: javatime.LocalTime}),
		Doc:      "Is LocalTime/MIDNIGHT.",
		Examples: examples{{Source: `(str LocalTime/MIN)`, Want: `"00:00"`}},
	}, {
		Name: "LocalTime/ofSecondOfDay", Args: "[seconds]", Fn: timeOfSecond,
		Doc:      "Returns the time so many seconds after midnight.",
		Examples: examples{{Source: `(str (LocalTime/ofSecondOfDay 3725))`, Want: `"01:02:05"`}},
	}, {
		Name: "LocalTime/NOON", Const: value.FrozenObject(javatime.Time{Class: javatime.LocalTime, Seconds: 12 * javatime.Hour}),
		Doc:      "The middle of a day.",
		Examples: examples{{Source: `(str LocalTime/NOON)`, Want: `"12:00"`}},
	}, {
		Name: "LocalTime/MAX", Const: value.FrozenObject(javatime.Time{Class: javatime.LocalTime, Seconds: javatime.Day - 1, Nanos: 1e9 - 1}),
		Doc:      "The end of a day.",
		Examples: examples{{Source: `(str LocalTime/MAX)`, Want: `"23:59:59.999999999"`}},
	}, {
		Name: "Instant/EPOCH", Const: value.FrozenObject(javatime.Time{Class: javatime.Instant}),
		Doc:      "The start of 1970 in UTC.",
		Examples: examples{{Source: `(str Instant/EPOCH)`, Want: `"1970-01-01T00:00:00Z"`}},
	}, {
		Name: "YearMonth/of", Args: "[year month]", Fn: dateOfFields(javatime.YearMonth, javatime.YearField),
		Doc:      "Returns a month of a year.",
		Examples: examples{{Source: `(str (YearMonth/of 2024 2))`, Want: `"2024-02"`}},
	}, {
		Name: "YearMonth/from", Args: "[date]", Fn: datePart(javatime.WithMonth, javatime.YearMonth),
		Doc:      "Returns the year and month of a date.",
		Examples: examples{{Source: `(str (YearMonth/from (LocalDate/of 2024 1 31)))`, Want: `"2024-01"`}},
	}, {
		Name: "LocalDate/from", Args: "[date]", Fn: datePart(javatime.WithDay, javatime.LocalDate),
		Doc:      "Is .toLocalDate.",
		Examples: examples{{Source: `(str (LocalDate/from (LocalDateTime/of 2024 1 31 9 30 15)))`, Want: `"2024-01-31"`}},
	}, {
		Name: "LocalDateTime/from", Args: "[date]", Fn: datePart(javatime.WithDay&javatime.WithClock, javatime.LocalDateTime),
		Doc:      "Is .toLocalDateTime.",
		Examples: examples{{Source: `(str (LocalDateTime/from (LocalDateTime/of 2024 1 31 9 30 15)))`, Want: `"2024-01-31T09:30:15"`}},
	}, {
		Name: "LocalTime/from", Args: "[date]", Fn: datePart(javatime.WithClock, javatime.LocalTime),
		Doc:      "Is .toLocalTime.",
		Examples: examples{{Source: `(str (LocalTime/from (LocalDateTime/of 2024 1 31 9 30 15)))`, Want: `"09:30:15"`}},
	}, {
		Name: "ZonedDateTime/from", Args: "[date]", Fn: datePart(javatime.Zoned, javatime.ZonedDateTime),
		Doc:      "Is .toZonedDateTime.",
		Examples: examples{{Source: `(str (ZonedDateTime/from (OffsetDateTime/parse "2024-01-31T20:00Z")))`, Want: `"2024-01-31T20:00Z"`}},
	}, {
		Name: "OffsetDateTime/from", Args: "[date]", Fn: datePart(javatime.Zoned, javatime.OffsetDateTime),
		Doc:      "Is .toOffsetDateTime.",
		Examples: examples{{Source: `(str (OffsetDateTime/from (ZonedDateTime/parse "2024-01-31T20:00Z")))`, Want: `"2024-01-31T20:00Z"`}},
	}, {
		Name: "Instant/from", Args: "[date]", Fn: datePart(javatime.Moments, javatime.Instant),
		Doc:      "Is .toInstant.",
		Examples: examples{{Source: `(str (Instant/from (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]")))`, Want: `"2024-03-30T08:30:00Z"`}},
	}, {
		Name: "Date/from", Args: "[instant]", Fn: datePart(javatime.Instant, javatime.Date),
		Doc:      "Returns an Instant as a Date.",
		Examples: examples{{Source: `(.getTime (Date/from (Instant/ofEpochSecond 90000)))`, Want: `90000000`}},
	}, {
		Name: ".toLocalDate", Args: "[date]", Fn: datePart(javatime.WithDay, javatime.LocalDate),
		Doc:      "Returns the day of a date and time.",
		Examples: examples{{Source: `(str (.toLocalDate (LocalDateTime/of 2024 1 31 9 30 15)))`, Want: `"2024-01-31"`}},
	}, {
		Name: ".toLocalTime", Args: "[date]", Fn: datePart(javatime.WithClock, javatime.LocalTime),
		Doc:      "Returns the time of a date and time.",
		Examples: examples{{Source: `(str (.toLocalTime (LocalDateTime/of 2024 1 31 9 30 15)))`, Want: `"09:30:15"`}},
	}, {
		Name: ".toLocalDateTime", Args: "[date]", Fn: datePart(javatime.Zoned, javatime.LocalDateTime),
		Doc:      "Returns the day and time without the zone.",
		Examples: examples{{Source: `(str (.toLocalDateTime (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]")))`, Want: `"2024-03-30T09:30"`}},
	}, {
		Name: ".atTime", Args: "[date time] [date hour minute] [date hour minute second]", Fn: atTime,
		Doc:      "Returns a LocalDate with a time.",
		Examples: examples{{Source: `(str (.atTime (LocalDate/of 2024 1 31) 9 30))`, Want: `"2024-01-31T09:30"`}},
	}, {
		Name: ".atDate", Args: "[time date]", Fn: atDate,
		Doc:      "Returns a LocalTime on a day.",
		Examples: examples{{Source: `(str (.atDate LocalTime/NOON (LocalDate/of 2024 1 31)))`, Want: `"2024-01-31T12:00"`}},
	}, {
		Name: ".atDay", Args: "[month n]", Fn: withField(javatime.YearMonth, javatime.DayField),
		Doc:      "Returns day n of a YearMonth.",
		Examples: examples{{Source: `(str (.atDay (YearMonth/of 2024 2) 9))`, Want: `"2024-02-09"`}},
	}, {
		Name: ".atEndOfMonth", Args: "[month]", Fn: atEndOfMonth,
		Doc:      "Returns the last day of a YearMonth.",
		Examples: examples{{Source: `(str (.atEndOfMonth (YearMonth/of 2024 2)))`, Want: `"2024-02-29"`}},
	}, {
		Name: ".getMonth", Args: "[date]", Fn: dateReader(javatime.WithMonth, monthOf),
		Doc:      "Returns the English name of a date's month, in capitals.",
		Examples: examples{{Source: `(str (.getMonth (LocalDate/of 2024 1 31)))`, Want: `"JANUARY"`}},
	}, {
		Name: ".getDayOfYear", Args: "[date]", Fn: dateField(javatime.WithDay, time.Time.YearDay),
		Doc:      "Returns the day of the year, from 1.",
		Examples: examples{{Source: `(.getDayOfYear (LocalDate/of 2024 1 31))`, Want: `31`}},
	}, {
		Name: ".getHour", Args: "[time]", Fn: dateField(javatime.WithClock, time.Time.Hour),
		Doc:      "Returns the hour, from 0 to 23.",
		Examples: examples{{Source: `(.getHour (LocalDateTime/of 2024 1 31 9 30 15))`, Want: `9`}},
	}, {
		Name: ".getMinute", Args: "[time]", Fn: dateField(javatime.WithClock, time.Time.Minute),
		Doc:      "Returns the minute of the hour.",
		Examples: examples{{Source: `(.getMinute (LocalDateTime/of 2024 1 31 9 30 15))`, Want: `30`}},
	}, {
		Name: ".getSecond", Args: "[time]", Fn: dateField(javatime.WithClock, time.Time.Second),
		Doc:      "Returns the second of the minute.",
		Examples: examples{{Source: `(.getSecond (LocalDateTime/of 2024 1 31 9 30 15))`, Want: `15`}},
	}, {
		Name: ".getNano", Args: "[time]", Fn: dateField(javatime.WithClock|javatime.Instant|javatime.Duration, time.Time.Nanosecond),
		Doc:      "Returns the nanosecond of the second.",
		Examples: examples{{Source: `(.getNano (Duration/ofMillis 93784005))`, Want: `5000000`}},
	}, {
		Name: ".toSecondOfDay", Args: "[time]", Fn: epochSecond(javatime.LocalTime),
		Doc:      "Returns the seconds from midnight to a LocalTime.",
		Examples: examples{{Source: `(.toSecondOfDay LocalTime/NOON)`, Want: `43200`}},
	}, {
		Name: ".getEpochSecond", Args: "[instant]", Fn: epochSecond(javatime.Instant),
		Doc:      "Returns the seconds from the start of 1970 to an Instant.",
		Examples: examples{{Source: `(.getEpochSecond (Instant/ofEpochSecond 90000))`, Want: `90000`}},
	}, {
		Name: ".lengthOfMonth", Args: "[date]", Fn: dateField(javatime.WithMonth, monthLength),
		Doc:      "Returns the days in a date's month.",
		Examples: examples{{Source: `(.lengthOfMonth (LocalDate/of 2024 1 31))`, Want: `31`}},
	}, {
		Name: ".lengthOfYear", Args: "[date]", Fn: dateField(javatime.WithMonth, yearLength),
		Doc:      "Returns the days in a date's year.",
		Examples: examples{{Source: `(.lengthOfYear (LocalDate/of 2024 1 31))`, Want: `366`}},
	}, {
		Name: ".isLeapYear", Args: "[date]", Fn: dateReader(javatime.WithMonth, inLeapYear),
		Doc:      "Tests whether a date's year has 366 days.",
		Examples: examples{{Source: `(.isLeapYear (LocalDate/of 2024 1 31))`, Want: `true`}},
	}, {
		Name: "Year/isLeap", Args: "[year]", Fn: isLeapYear,
		Doc:      "Tests whether a year has 366 days.",
		Examples: examples{{Source: `(Year/isLeap 1900)`, Want: `false`}},
	}, {
		Name: "Year/of", Args: "[year]", Fn: onJavaNumbers(sameAs("int")),
		Doc:      "Returns a Year, which is an integer.",
		Examples: examples{{Source: `(.getValue (Year/of 2024))`, Want: `2024`}},
	}, {
		Name: ".isLeap", Args: "[year]", Fn: isLeapYear,
		Doc:      "Is Year/isLeap.",
		Examples: examples{{Source: `(.isLeap (Year/of 2024))`, Want: `true`}},
	}, {
		Name: ".withDayOfYear", Args: "[date n]", Fn: withDayOfYear,
		Doc:      "Returns the date with another day of the year.",
		Examples: examples{{Source: `(str (.withDayOfYear (LocalDate/of 2024 1 31) 60))`, Want: `"2024-02-29"`}},
	}, {
		Name: ".withYear", Args: "[date n]", Fn: withField(javatime.WithMonth, javatime.YearField),
		Doc:      "Returns the date with another year.",
		Examples: examples{{Source: `(str (.withYear (LocalDateTime/of 2024 1 31 9 30 15) 2020))`, Want: `"2020-01-31T09:30:15"`}},
	}, {
		Name: ".withMonth", Args: "[date n]", Fn: withField(javatime.WithMonth, javatime.MonthField),
		Doc:      "Returns the date with another month.",
		Examples: examples{{Source: `(str (.withMonth (LocalDateTime/of 2024 1 31 9 30 15) 2))`, Want: `"2024-02-29T09:30:15"`}},
	}, {
		Name: ".withDayOfMonth", Args: "[date n]", Fn: withField(javatime.WithDay, javatime.DayField),
		Doc:      "Returns the date with another day of the month.",
		Examples: examples{{Source: `(str (.withDayOfMonth (LocalDateTime/of 2024 1 31 9 30 15) 1))`, Want: `"2024-01-01T09:30:15"`}},
	}, {
		Name: ".withHour", Args: "[date n]", Fn: withField(javatime.WithClock, javatime.HourField),
		Doc:      "Returns the date with another hour.",
		Examples: examples{{Source: `(str (.withHour (LocalDateTime/of 2024 1 31 9 30 15) 0))`, Want: `"2024-01-31T00:30:15"`}},
	}, {
		Name: ".withMinute", Args: "[date n]", Fn: withField(javatime.WithClock, javatime.MinuteField),
		Doc:      "Returns the date with another minute.",
		Examples: examples{{Source: `(str (.withMinute (LocalDateTime/of 2024 1 31 9 30 15) 0))`, Want: `"2024-01-31T09:00:15"`}},
	}, {
		Name: ".withSecond", Args: "[date n]", Fn: withField(javatime.WithClock, javatime.SecondField),
		Doc:      "Returns the date with another second.",
		Examples: examples{{Source: `(str (.withSecond (LocalDateTime/of 2024 1 31 9 30 15) 0))`, Want: `"2024-01-31T09:30"`}},
	}, {
		Name: ".withNano", Args: "[date n]", Fn: withField(javatime.WithClock, javatime.NanoField),
		Doc:      "Returns the date with another nanosecond.",
		Examples: examples{{Source: `(str (.withNano (LocalDateTime/of 2024 1 31 9 30 15) 5))`, Want: `"2024-01-31T09:30:15.000000005"`}},
	}}
}

// dateReader makes a method that reads a calendar or a clock.
func dateReader(classes javatime.Class, read func(time.Time) value.Value) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, classes)
		return read(d.Wall()), err
	}
}

func dateField(classes javatime.Class, field func(time.Time) int) eval.Func {
	return dateReader(classes, func(d time.Time) value.Value { return value.Int(int64(field(d))) })
}

func weekdayOf(d time.Time) value.Value {
	return value.FrozenString(weekdayNames[javatime.Weekday(d)-1])
}
func monthOf(d time.Time) value.Value    { return value.FrozenString(monthNames[d.Month()-1]) }
func inLeapYear(d time.Time) value.Value { return value.Bool(yearLength(d) == 366) }
func monthLength(d time.Time) int        { return javatime.MonthLength(d.Year(), d.Month()) }
func yearLength(d time.Time) int         { return javatime.YearLength(d.Year()) }

func isLeapYear(_ *eval.Thread, a eval.Args) (value.Value, error) {
	year, err := javaLongArgument(a, 0)
	return value.Bool(javatime.YearLength(int(year%400)) == 366), err
}

func epochSecond(classes javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := momentArgument(t, a, classes)
		return value.Int(d.Seconds), err
	}
}

// fieldArgument returns argument i, a number or a Month.
func fieldArgument(a eval.Args, i int) (int, error) {
	if month := numberAmong(monthNames[:], a[i]); month > 0 {
		return month, nil
	}
	n, err := javaLongArgument(a, i)
	return int(n), err
}

func noSuchDate(a eval.Args) error {
	var parts []string
	for _, x := range a {
		parts = append(parts, x.Brief())
	}
	return fault.New(fault.JavaDomainError, "there is no such day or time").WithClass(fault.DateTime).WithDetail("%s", strings.Join(parts, " "))
}

// dateOfFields makes a class of its fields, in order from first.
func dateOfFields(class javatime.Class, first javatime.Field) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := localOfFields(a, first)
		if err != nil {
			return value.Nil, err
		}
		return dateValue(t, d.As(class))
	}
}

// localOfFields returns the LocalDateTime of some fields, of a LocalDate and a LocalTime, or of itself.
func localOfFields(a eval.Args, first javatime.Field) (javatime.Time, error) {
	if len(a) == 1 {
		return dateArgument(a, 0, javatime.LocalDateTime)
	}
	if len(a) == 2 && isDate(a[0]) {
		return localAtTime(a)
	}
	fields := javatime.Fields{1970, 1, 1}
	for i := range a {
		n, err := fieldArgument(a, i)
		if err != nil {
			return javatime.Time{}, err
		}
		fields[int(first)+i] = n
	}
	d, ok := fields.Time()
	if !ok {
		return d, noSuchDate(a)
	}
	return d, nil
}

func localAtTime(a eval.Args) (javatime.Time, error) {
	day, err := dateArgument(a, 0, javatime.LocalDate)
	if err != nil {
		return day, err
	}
	var clock javatime.Time
	if len(a) == 2 {
		clock, err = dateArgument(a, 1, javatime.LocalTime)
	} else {
		clock, err = localOfFields(a[1:], javatime.HourField)
	}
	return day.Add(clock).As(javatime.LocalDateTime), err
}

func atTime(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := localAtTime(a)
	if err != nil {
		return value.Nil, err
	}
	return dateValue(t, d)
}

func dateOfEpochDay(t *eval.Thread, a eval.Args) (value.Value, error) {
	days, err := javaLongArgument(a, 0)
	if err != nil {
		return value.Nil, err
	}
	return later(t, javatime.Time{Class: javatime.LocalDate}, days, javatime.Days)
}

func dateOfYearDay(t *eval.Thread, a eval.Args) (value.Value, error) {
	first, err := localOfFields(eval.Args{a[0], value.Int(1), value.Int(1)}, javatime.YearField)
	if err != nil {
		return value.Nil, err
	}
	return dayOfYear(t, a, first.As(javatime.LocalDate))
}

func withDayOfYear(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.WithDay)
	if err != nil {
		return value.Nil, err
	}
	return dayOfYear(t, a, d)
}

// dayOfYear moves d to the day of its year that is the second argument.
func dayOfYear(t *eval.Thread, a eval.Args, d javatime.Time) (value.Value, error) {
	n, err := javaLongArgument(a, 1)
	if err != nil {
		return value.Nil, err
	}
	if n < 1 || n > int64(yearLength(d.Wall())) {
		return value.Nil, noSuchDate(a)
	}
	return later(t, d, n-int64(d.Wall().YearDay()), javatime.Days)
}

// withField makes a method that sets a field. A YearMonth that gets a day becomes a LocalDate.
func withField(classes javatime.Class, field javatime.Field) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, classes)
		if err != nil {
			return value.Nil, err
		}
		n, err := fieldArgument(a, 1)
		if err != nil {
			return value.Nil, err
		}
		if d.Class == javatime.YearMonth && field == javatime.DayField {
			d.Class = javatime.LocalDate
		}
		d, ok := d.With(field, n)
		if !ok {
			return value.Nil, noSuchDate(a)
		}
		return dateValue(t, d)
	}
}

func atEndOfMonth(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.YearMonth)
	if err != nil {
		return value.Nil, err
	}
	return dateValue(t, d.As(javatime.LocalDate).WithWall(startingDay(lastOfMonth, d.Wall())))
}

// datePart makes a function that takes the part that a class has of a value of other classes.
func datePart(from, class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := momentArgument(t, a, from)
		if err != nil {
			return value.Nil, err
		}
		return dateValue(t, d.As(class))
	}
}

func timeOfSecond(t *eval.Thread, a eval.Args) (value.Value, error) {
	seconds, err := javaLongArgument(a, 0)
	if err != nil {
		return value.Nil, err
	}
	if seconds < 0 || seconds >= javatime.Day {
		return value.Nil, noSuchDate(a)
	}
	return dateValue(t, javatime.Time{Class: javatime.LocalTime, Seconds: seconds})
}

func atDate(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := dateArgument(a, 0, javatime.LocalTime); err != nil {
		return value.Nil, err
	}
	if _, err := dateArgument(a, 1, javatime.LocalDate); err != nil {
		return value.Nil, err
	}
	return atTime(t, eval.Args{a[1], a[0]})
}
