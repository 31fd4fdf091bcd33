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

func dateNames() []eval.Builtin {
	return []eval.Builtin{{
		Name: ".getValue", Args: "[x]", Fn: javaGetValue,
		Doc:      "Returns the number of a DayOfWeek, a Month or a Year, or the value of a map's entry. Monday and January are 1.",
		Examples: examples{{Source: `(.getValue DayOfWeek/SUNDAY)`, Want: `7`}},
	}, {
		Name: ".ordinal", Args: "[x]", Fn: enumOrdinal,
		Doc:      "Returns the number of a DayOfWeek or a Month, from 0.",
		Examples: examples{{Source: `(.ordinal Month/MAY)`, Want: `4`}},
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
		Name: "DayOfWeek/from", Args: "[date]", Fn: dateReader(javatime.WithDay, weekdayOf),
		Doc:      "Is .getDayOfWeek.",
		Examples: examples{{Source: `(str (DayOfWeek/from (LocalDate/of 2024 1 31)))`, Want: `"WEDNESDAY"`}},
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
}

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

func javaGetValue(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].IsInt():
		return a[0], nil
	case a[0].Is(value.KindVector):
		return collectionMethod("val")(t, a)
	}
	return enumValue(t, a)
}

func enumOrdinal(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := enumValue(t, a)
	if err != nil {
		return value.Nil, err
	}
	return value.Int(n.Int() - 1), nil
}

// daysOfMonth returns the length of a Month, in a year that the second argument says is a leap year or not.
func daysOfMonth(a eval.Args) (value.Value, error) {
	month, year := numberAmong(monthNames[:], a[0]), 2023
	if month == 0 {
		return value.Nil, fault.New(fault.JavaArityError, "only a Month takes a second argument").WithHint("write (.length s)")
	}
	if a[1].Truthy() {
		year++
	}
	return value.Int(int64(javatime.MonthLength(year, time.Month(month)))), nil
}
