package stdlib

import (
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func dateAdjusters() []eval.Builtin {
	return []eval.Builtin{{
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
		Name: "TemporalAdjusters/dayOfWeekInMonth", Args: "[n weekday]", Fn: nthWeekday,
		Doc:      "Takes a date to the month's nth such weekday. A negative n counts from the end.",
		Examples: examples{{Source: `(str (.with (LocalDate/of 2024 11 1) (TemporalAdjusters/dayOfWeekInMonth 4 DayOfWeek/THURSDAY)))`, Want: `"2024-11-28"`}},
	}}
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

// The days that an Adjuster may go to first. Saved sessions hold these names.
const (
	firstOfMonth     = "first of month"
	lastOfMonth      = "last of month"
	firstOfNextMonth = "first of next month"
	firstOfYear      = "first of year"
	lastOfYear       = "last of year"
	sameDay          = "same day"
	dayAfter         = "day after"
	dayBefore        = "day before"
)

func startingDay(start string, d time.Time) time.Time {
	switch start {
	case firstOfMonth:
		return d.AddDate(0, 0, 1-d.Day())
	case lastOfMonth:
		return d.AddDate(0, 1, -d.Day())
	case firstOfNextMonth:
		return d.AddDate(0, 1, 1-d.Day())
	case firstOfYear:
		return d.AddDate(0, 0, 1-d.YearDay())
	case lastOfYear:
		return d.AddDate(0, 0, yearLength(d)-d.YearDay())
	case dayAfter:
		return d.AddDate(0, 0, 1)
	case dayBefore:
		return d.AddDate(0, 0, -1)
	}
	return d
}

func newAdjuster(t *eval.Thread, start string, weeks, direction, weekday int) value.Value {
	find := func(d time.Time) time.Time {
		d = startingDay(start, d).AddDate(0, 0, 7*weeks)
		days := (direction*(weekday-javatime.Weekday(d)) + 7) % 7
		return d.AddDate(0, 0, direction*days)
	}
	return t.NewObject(&javatime.Adjuster{Find: find, Start: start, Weeks: weeks, Direction: direction, Weekday: weekday}, javatime.Size)
}

// adjuster makes an Adjuster that goes to start and, if it is given a weekday, on from there in a direction until that.
func adjuster(start string, direction int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		weekday := 0
		if len(a) > 0 {
			weekday = numberAmong(weekdayNames[:], a[0])
			if weekday == 0 {
				return value.Nil, wantJavaType(a, 0, "a DayOfWeek")
			}
		}
		return newAdjuster(t, start, 0, direction, weekday), nil
	}
}

func nthWeekday(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := placesArg(a, 0)
	if err != nil {
		return value.Nil, err
	}
	start, direction := firstOfMonth, 1
	if n < 0 {
		start, direction = lastOfMonth, -1
	}
	weekday := numberAmong(weekdayNames[:], a[1])
	if weekday == 0 {
		return value.Nil, wantJavaType(a, 1, "a DayOfWeek")
	}
	return newAdjuster(t, start, n-direction, direction, weekday), nil
}
