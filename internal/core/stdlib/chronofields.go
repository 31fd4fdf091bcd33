package stdlib

import (
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func chronoFields() []eval.Builtin {
	return []eval.Builtin{{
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
		Name: "ChronoField/YEAR", Const: value.FrozenString("Year"),
		Doc:      "The year, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/YEAR)`, Want: `2024`}},
	}, {
		Name: "ChronoField/MONTH_OF_YEAR", Const: value.FrozenString("MonthOfYear"),
		Doc:      "The month, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/MONTH_OF_YEAR)`, Want: `1`}},
	}, {
		Name: "ChronoField/DAY_OF_MONTH", Const: value.FrozenString("DayOfMonth"),
		Doc:      "The day of the month, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/DAY_OF_MONTH)`, Want: `31`}},
	}, {
		Name: "ChronoField/DAY_OF_WEEK", Const: value.FrozenString("DayOfWeek"),
		Doc:      "The weekday, from Monday as 1, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/DAY_OF_WEEK)`, Want: `3`}},
	}, {
		Name: "ChronoField/DAY_OF_YEAR", Const: value.FrozenString("DayOfYear"),
		Doc:      "The day of the year, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/DAY_OF_YEAR)`, Want: `31`}},
	}, {
		Name: "ChronoField/HOUR_OF_DAY", Const: value.FrozenString("HourOfDay"),
		Doc:      "The hour, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/HOUR_OF_DAY)`, Want: `9`}},
	}, {
		Name: "ChronoField/MINUTE_OF_HOUR", Const: value.FrozenString("MinuteOfHour"),
		Doc:      "The minute, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/MINUTE_OF_HOUR)`, Want: `30`}},
	}, {
		Name: "ChronoField/SECOND_OF_MINUTE", Const: value.FrozenString("SecondOfMinute"),
		Doc:      "The second, for .get.",
		Examples: examples{{Source: `(.get (LocalDateTime/of 2024 1 31 9 30 15) ChronoField/SECOND_OF_MINUTE)`, Want: `15`}},
	}, {
		Name: "WeekFields/ISO", Const: value.FrozenString(isoWeeks),
		Doc:      "Weeks that start on Monday.",
		Examples: examples{{Source: `(str WeekFields/ISO)`, Want: `"WeekFields[MONDAY,4]"`}},
	}, {
		Name: ".weekOfWeekBasedYear", Args: "[weeks]", Fn: weekField("WeekOfWeekBasedYear"),
		Doc:      "Returns the field of the week.",
		Examples: examples{{Source: `(.get (LocalDate/of 2024 1 31) (.weekOfWeekBasedYear WeekFields/ISO))`, Want: `5`}},
	}, {
		Name: ".weekBasedYear", Args: "[weeks]", Fn: weekField("WeekBasedYear"),
		Doc:      "Returns the field of the week's year.",
		Examples: examples{{Source: `(.get (LocalDate/of 2024 1 31) (.weekBasedYear WeekFields/ISO))`, Want: `2024`}},
	}}
}

// fieldOfDate returns the one of IsoFields or ChronoField that is the second argument.
func fieldOfDate(t *eval.Thread, a eval.Args) (value.Value, error) {
	classes, read := javatime.WithDay, time.Time.Day
	switch name := a[1]; {
	case isOneOf(name, "DayOfMonth"):
	case isOneOf(name, "DayOfWeek"):
		read = javatime.Weekday
	case isOneOf(name, "DayOfYear"):
		read = time.Time.YearDay
	case isOneOf(name, "WeekOfWeekBasedYear"):
		read = func(d time.Time) int { _, week := d.ISOWeek(); return week }
	case isOneOf(name, "WeekBasedYear"):
		read = func(d time.Time) int { year, _ := d.ISOWeek(); return year }
	case isOneOf(name, "Year"):
		classes, read = javatime.WithMonth, time.Time.Year
	case isOneOf(name, "QuarterOfYear"):
		classes, read = javatime.WithMonth, func(d time.Time) int { return int(d.Month()+2) / 3 }
	case isOneOf(name, "MonthOfYear"):
		classes, read = javatime.WithMonth, func(d time.Time) int { return int(d.Month()) }
	case isOneOf(name, "HourOfDay"):
		classes, read = javatime.WithClock, time.Time.Hour
	case isOneOf(name, "MinuteOfHour"):
		classes, read = javatime.WithClock, time.Time.Minute
	case isOneOf(name, "SecondOfMinute"):
		classes, read = javatime.WithClock, time.Time.Second
	default:
		return value.Nil, wantJavaType(a, 1, "a ChronoField or one of IsoFields")
	}
	return dateField(classes, read)(t, a)
}

const isoWeeks = "WeekFields[MONDAY,4]"

func weekField(name string) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		if !isOneOf(a[0], isoWeeks) {
			return value.Nil, wantJavaType(a, 0, "WeekFields/ISO")
		}
		return value.FrozenString(name), nil
	}
}
