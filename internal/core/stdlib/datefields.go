package stdlib

import (
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

var dateFields = []eval.Builtin{{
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
}, {
	Name: ".with", Args: "[date adjuster]", Fn: adjusted,
	Doc:      "Returns the date moved by one of TemporalAdjusters, to a DayOfWeek of its week, or to a LocalTime.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 1 31) DayOfWeek/MONDAY))`, Want: `"2024-01-29"`}},
}, {
	Name: "TemporalAdjusters/firstDayOfMonth", Args: "[]", Fn: adjuster(firstOfMonth, 0),
	Doc:      "Takes a date to the first day of the month.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/firstDayOfMonth)))`, Want: `"2024-02-01"`}},
}, {
	Name: "TemporalAdjusters/lastDayOfMonth", Args: "[]", Fn: adjuster(lastOfMonth, 0),
	Doc:      "Takes a date to the last day of the month.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/lastDayOfMonth)))`, Want: `"2024-02-29"`}},
}, {
	Name: "TemporalAdjusters/firstDayOfNextMonth", Args: "[]", Fn: adjuster(firstOfNextMonth, 0),
	Doc:      "Takes a date to the first day of the next month.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/firstDayOfNextMonth)))`, Want: `"2024-03-01"`}},
}, {
	Name: "TemporalAdjusters/firstDayOfYear", Args: "[]", Fn: adjuster(firstOfYear, 0),
	Doc:      "Takes a date to the first day of the year.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/firstDayOfYear)))`, Want: `"2024-01-01"`}},
}, {
	Name: "TemporalAdjusters/lastDayOfYear", Args: "[]", Fn: adjuster(lastOfYear, 0),
	Doc:      "Takes a date to the last day of the year.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/lastDayOfYear)))`, Want: `"2024-12-31"`}},
}, {
	Name: "TemporalAdjusters/next", Args: "[weekday]", Fn: adjuster(dayAfter, 1),
	Doc:      "Takes a date to the next such weekday.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/next DayOfWeek/FRIDAY)))`, Want: `"2024-02-16"`}},
}, {
	Name: "TemporalAdjusters/nextOrSame", Args: "[weekday]", Fn: adjuster(sameDay, 1),
	Doc:      "Takes a date to the next such weekday, unless it is on one.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/nextOrSame DayOfWeek/FRIDAY)))`, Want: `"2024-02-09"`}},
}, {
	Name: "TemporalAdjusters/previous", Args: "[weekday]", Fn: adjuster(dayBefore, -1),
	Doc:      "Takes a date to the previous such weekday.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/previous DayOfWeek/FRIDAY)))`, Want: `"2024-02-02"`}},
}, {
	Name: "TemporalAdjusters/previousOrSame", Args: "[weekday]", Fn: adjuster(sameDay, -1),
	Doc:      "Takes a date to the previous such weekday, unless it is on one.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/previousOrSame DayOfWeek/FRIDAY)))`, Want: `"2024-02-09"`}},
}, {
	Name: "TemporalAdjusters/firstInMonth", Args: "[weekday]", Fn: adjuster(firstOfMonth, 1),
	Doc:      "Takes a date to the month's first such weekday.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/firstInMonth DayOfWeek/FRIDAY)))`, Want: `"2024-02-02"`}},
}, {
	Name: "TemporalAdjusters/lastInMonth", Args: "[weekday]", Fn: adjuster(lastOfMonth, -1),
	Doc:      "Takes a date to the month's last such weekday.",
	Examples: examples{{Source: `(str (.with (LocalDate/of 2024 2 9) (TemporalAdjusters/lastInMonth DayOfWeek/FRIDAY)))`, Want: `"2024-02-23"`}},
}, {
	Name: "IsoFields/WEEK_OF_WEEK_BASED_YEAR", Const: value.FrozenString("WeekOfWeekBasedYear"),
	Doc:      "The ISO week, for .get.",
	Examples: examples{{Source: `(.get (LocalDate/of 2024 1 31) IsoFields/WEEK_OF_WEEK_BASED_YEAR)`, Want: `5`}},
}, {
	Name: "IsoFields/WEEK_BASED_YEAR", Const: value.FrozenString("WeekBasedYear"),
	Doc:      "The year of the ISO week, for .get.",
	Examples: examples{{Source: `(.get (LocalDate/of 2024 1 31) IsoFields/WEEK_BASED_YEAR)`, Want: `2024`}},
}, {
	Name: "IsoFields/QUARTER_OF_YEAR", Const: value.FrozenString("QuarterOfYear"),
	Doc:      "The quarter, from 1, for .get.",
	Examples: examples{{Source: `(.get (LocalDate/of 2024 1 31) IsoFields/QUARTER_OF_YEAR)`, Want: `1`}},
}, {
	Name: ".getValue", Args: "[x]", Fn: enumValue,
	Doc:      "Returns the number of a DayOfWeek or a Month. Monday and January are 1.",
	Examples: examples{{Source: `(.getValue DayOfWeek/SUNDAY)`, Want: `7`}},
}, {
	Name: ".name", Args: "[x]", Fn: enumName,
	Doc:      "Returns the name of a DayOfWeek or a Month, which is itself.",
	Examples: examples{{Source: `(.name Month/MAY)`, Want: `"MAY"`}},
}, {
	Name: ".getDisplayName", Args: "[x style locale]", Fn: displayName,
	Doc:      "Returns the English name of a DayOfWeek or a Month.",
	Examples: examples{{Source: `(.getDisplayName Month/MARCH TextStyle/FULL Locale/US)`, Want: `"March"`}},
}, {
	Name: "TextStyle/FULL", Const: value.FrozenString("FULL"),
	Doc:      "A whole name.",
	Examples: examples{{Source: `(str TextStyle/FULL)`, Want: `"FULL"`}},
}, {
	Name: "TextStyle/SHORT", Const: value.FrozenString("SHORT"),
	Doc:      "Three letters of a name.",
	Examples: examples{{Source: `(.getDisplayName Month/MARCH TextStyle/SHORT Locale/US)`, Want: `"Mar"`}},
}, {
	Name: "DayOfWeek/of", Args: "[n]", Fn: enumFinder(weekdayNames[:]),
	Doc:      "Returns the DayOfWeek with that number.",
	Examples: examples{{Source: `(str (DayOfWeek/of 2))`, Want: `"TUESDAY"`}},
}, {
	Name: "DayOfWeek/valueOf", Args: "[name]", Fn: enumFinder(weekdayNames[:]),
	Doc:      "Returns the DayOfWeek with that name.",
	Examples: examples{{Source: `(str (DayOfWeek/valueOf "FRIDAY"))`, Want: `"FRIDAY"`}},
}, {
	Name: "DayOfWeek/values", Args: "[]", Fn: enumValues(weekdayNames[:]),
	Doc:      "Returns each DayOfWeek, in order.",
	Examples: examples{{Source: `(count (DayOfWeek/values))`, Want: `7`}},
}, {
	Name: "DayOfWeek/MONDAY", Const: value.FrozenString("MONDAY"),
	Doc:      "Monday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/MONDAY)`, Want: `1`}},
}, {
	Name: "DayOfWeek/TUESDAY", Const: value.FrozenString("TUESDAY"),
	Doc:      "Tuesday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/TUESDAY)`, Want: `2`}},
}, {
	Name: "DayOfWeek/WEDNESDAY", Const: value.FrozenString("WEDNESDAY"),
	Doc:      "Wednesday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/WEDNESDAY)`, Want: `3`}},
}, {
	Name: "DayOfWeek/THURSDAY", Const: value.FrozenString("THURSDAY"),
	Doc:      "Thursday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/THURSDAY)`, Want: `4`}},
}, {
	Name: "DayOfWeek/FRIDAY", Const: value.FrozenString("FRIDAY"),
	Doc:      "Friday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/FRIDAY)`, Want: `5`}},
}, {
	Name: "DayOfWeek/SATURDAY", Const: value.FrozenString("SATURDAY"),
	Doc:      "Saturday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/SATURDAY)`, Want: `6`}},
}, {
	Name: "DayOfWeek/SUNDAY", Const: value.FrozenString("SUNDAY"),
	Doc:      "Sunday.",
	Examples: examples{{Source: `(.getValue DayOfWeek/SUNDAY)`, Want: `7`}},
}, {
	Name: "Month/of", Args: "[n]", Fn: enumFinder(monthNames[:]),
	Doc:      "Returns the Month with that number.",
	Examples: examples{{Source: `(str (Month/of 2))`, Want: `"FEBRUARY"`}},
}, {
	Name: "Month/valueOf", Args: "[name]", Fn: enumFinder(monthNames[:]),
	Doc:      "Returns the Month with that name.",
	Examples: examples{{Source: `(str (Month/valueOf "MAY"))`, Want: `"MAY"`}},
}, {
	Name: "Month/values", Args: "[]", Fn: enumValues(monthNames[:]),
	Doc:      "Returns each Month, in order.",
	Examples: examples{{Source: `(count (Month/values))`, Want: `12`}},
}, {
	Name: "Month/JANUARY", Const: value.FrozenString("JANUARY"),
	Doc:      "January.",
	Examples: examples{{Source: `(.getValue Month/JANUARY)`, Want: `1`}},
}, {
	Name: "Month/FEBRUARY", Const: value.FrozenString("FEBRUARY"),
	Doc:      "February.",
	Examples: examples{{Source: `(.getValue Month/FEBRUARY)`, Want: `2`}},
}, {
	Name: "Month/MARCH", Const: value.FrozenString("MARCH"),
	Doc:      "March.",
	Examples: examples{{Source: `(.getValue Month/MARCH)`, Want: `3`}},
}, {
	Name: "Month/APRIL", Const: value.FrozenString("APRIL"),
	Doc:      "April.",
	Examples: examples{{Source: `(.getValue Month/APRIL)`, Want: `4`}},
}, {
	Name: "Month/MAY", Const: value.FrozenString("MAY"),
	Doc:      "May.",
	Examples: examples{{Source: `(.getValue Month/MAY)`, Want: `5`}},
}, {
	Name: "Month/JUNE", Const: value.FrozenString("JUNE"),
	Doc:      "June.",
	Examples: examples{{Source: `(.getValue Month/JUNE)`, Want: `6`}},
}, {
	Name: "Month/JULY", Const: value.FrozenString("JULY"),
	Doc:      "July.",
	Examples: examples{{Source: `(.getValue Month/JULY)`, Want: `7`}},
}, {
	Name: "Month/AUGUST", Const: value.FrozenString("AUGUST"),
	Doc:      "August.",
	Examples: examples{{Source: `(.getValue Month/AUGUST)`, Want: `8`}},
}, {
	Name: "Month/SEPTEMBER", Const: value.FrozenString("SEPTEMBER"),
	Doc:      "September.",
	Examples: examples{{Source: `(.getValue Month/SEPTEMBER)`, Want: `9`}},
}, {
	Name: "Month/OCTOBER", Const: value.FrozenString("OCTOBER"),
	Doc:      "October.",
	Examples: examples{{Source: `(.getValue Month/OCTOBER)`, Want: `10`}},
}, {
	Name: "Month/NOVEMBER", Const: value.FrozenString("NOVEMBER"),
	Doc:      "November.",
	Examples: examples{{Source: `(.getValue Month/NOVEMBER)`, Want: `11`}},
}, {
	Name: "Month/DECEMBER", Const: value.FrozenString("DECEMBER"),
	Doc:      "December.",
	Examples: examples{{Source: `(.getValue Month/DECEMBER)`, Want: `12`}},
}}

// A weekday or a month is the string of its name.
var (
	weekdayNames = [...]string{"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"}
	monthNames   = [...]string{
		"JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE", "JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
	}
)

// numberAmong returns the place of v among names, from 1, or else 0.
func numberAmong(names []string, v value.Value) int {
	if !v.Is(value.KindString) {
		return 0
	}
	return slices.Index(names, v.Text()) + 1
}

// enumOf returns the names that v is among, and its number. That is 0 if v is no weekday or month.
func enumOf(v value.Value) (names []string, n int) {
	if n := numberAmong(weekdayNames[:], v); n > 0 {
		return weekdayNames[:], n
	}
	return monthNames[:], numberAmong(monthNames[:], v)
}

func enumValue(_ *eval.Thread, a eval.Args) (value.Value, error) {
	_, n := enumOf(a[0])
	if n == 0 {
		return value.Nil, wantJavaType(a, 0, "a DayOfWeek or a Month")
	}
	return value.Int(int64(n)), nil
}

func enumName(t *eval.Thread, a eval.Args) (value.Value, error) {
	_, err := enumValue(t, a)
	return a[0], err
}

// enumFinder takes a number or a name.
func enumFinder(names []string) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		switch x := a[0]; {
		case numberAmong(names, x) > 0:
			return x, nil
		case x.IsInt() && 1 <= x.Int() && x.Int() <= int64(len(names)):
			return value.FrozenString(names[x.Int()-1]), nil
		case x.IsInt():
			return value.Nil, badJavaValue(x, "the number must be from 1 to %d", len(names)).WithClass(fault.DateTime)
		}
		return value.Nil, wantJavaType(a, 0, "a number, or a name such as "+names[0]).WithClass(fault.IllegalArgument)
	}
}

func enumValues(names []string) eval.Func {
	return func(t *eval.Thread, _ eval.Args) (value.Value, error) {
		v, items := t.MakeVector(len(names))
		for i := range items {
			items[i] = value.FrozenString(names[i])
		}
		return v, nil
	}
}

func displayName(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := enumValue(t, a); err != nil {
		return value.Nil, err
	}
	name := a[0].Text()
	switch {
	case !isLocale(a[2]):
		return value.Nil, wantJavaType(a, 2, "a Locale")
	case isOneOf(a[1], "SHORT"):
		name = name[:3]
	case !isOneOf(a[1], "FULL"):
		return value.Nil, wantJavaType(a, 1, "a TextStyle")
	}
	return t.NewString(name[:1] + strings.ToLower(name[1:])), nil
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

func isoField(a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.WithDay)
	year, week := d.Wall().ISOWeek()
	switch {
	case err != nil:
		return value.Nil, err
	case isOneOf(a[1], "WeekOfWeekBasedYear"):
		return value.Int(int64(week)), nil
	case isOneOf(a[1], "WeekBasedYear"):
		return value.Int(int64(year)), nil
	case isOneOf(a[1], "QuarterOfYear"):
		return value.Int(int64(d.Wall().Month()+2) / 3), nil
	}
	return value.Nil, wantJavaType(a, 1, "one of IsoFields")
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
	return dateValue(t, d.As(javatime.LocalDate).WithWall(lastOfMonth(d.Wall())))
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

func adjusted(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := dateArgument(a, 0, javatime.WithDay)
	if err != nil {
		return value.Nil, err
	}
	if adjuster, ok := a[1].Object().(*javatime.Adjuster); ok {
		return dateValue(t, d.WithWall(adjuster.Find(d.Wall())))
	}
	if weekday := numberAmong(weekdayNames[:], a[1]); weekday > 0 {
		return later(t, d, int64(weekday-javatime.Weekday(d.Wall())), javatime.Days)
	}
	clock, ok := a[1].Object().(javatime.Time)
	if !ok || clock.Class != javatime.LocalTime {
		return value.Nil, wantJavaType(a, 1, "a DayOfWeek, a LocalTime or one of TemporalAdjusters")
	}
	return dateValue(t, d.WithWall(d.As(javatime.LocalDate).Add(clock).UTC()))
}

func firstOfMonth(d time.Time) time.Time     { return d.AddDate(0, 0, 1-d.Day()) }
func lastOfMonth(d time.Time) time.Time      { return d.AddDate(0, 1, -d.Day()) }
func firstOfNextMonth(d time.Time) time.Time { return d.AddDate(0, 1, 1-d.Day()) }
func firstOfYear(d time.Time) time.Time      { return d.AddDate(0, 0, 1-d.YearDay()) }
func lastOfYear(d time.Time) time.Time       { return d.AddDate(0, 0, yearLength(d)-d.YearDay()) }
func sameDay(d time.Time) time.Time          { return d }
func dayAfter(d time.Time) time.Time         { return d.AddDate(0, 0, 1) }
func dayBefore(d time.Time) time.Time        { return d.AddDate(0, 0, -1) }

// adjuster makes an Adjuster that goes to start and, if it is given a weekday, on from there in a direction until that.
func adjuster(start func(time.Time) time.Time, direction int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		weekday := 0
		if len(a) > 0 {
			weekday = numberAmong(weekdayNames[:], a[0])
			if weekday == 0 {
				return value.Nil, wantJavaType(a, 0, "a DayOfWeek")
			}
		}
		find := func(d time.Time) time.Time {
			d = start(d)
			days := (direction*(weekday-javatime.Weekday(d)) + 7) % 7
			return d.AddDate(0, 0, direction*days)
		}
		return t.NewObject(&javatime.Adjuster{Find: find}, javatime.Size), nil
	}
}
