package stdlib

import (
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func dateFormats() []eval.Builtin {
	return []eval.Builtin{{
		Name: "DateTimeFormatter/ofPattern", Args: "[pattern] [pattern locale]", Fn: withoutLocale(formatterOfPattern),
		Doc:      "Returns a formatter for a pattern of the letters y u Y Q M L w D d E a H h k K m s S X x Z z V, in English.",
		Examples: examples{{Source: `(.format (LocalDate/of 2024 1 31) (DateTimeFormatter/ofPattern "EEE d MMM yyyy"))`, Want: `"Wed 31 Jan 2024"`}},
	}, {
		Name: "DateTimeFormatter/ofLocalizedDate", Args: "[style]", Fn: formatterOfStyle,
		Doc:      "Returns a formatter of days as the United States write them.",
		Examples: examples{{Source: `(.format (LocalDate/of 2024 1 31) (DateTimeFormatter/ofLocalizedDate FormatStyle/LONG))`, Want: `"January 31, 2024"`}},
	}, {
		Name: "FormatStyle/SHORT", Const: value.FrozenString("SHORT"),
		Doc:      "A day in numbers.",
		Examples: examples{{Source: `(.format (LocalDate/of 2024 1 31) (DateTimeFormatter/ofLocalizedDate FormatStyle/SHORT))`, Want: `"1/31/24"`}},
	}, {
		Name: "FormatStyle/MEDIUM", Const: value.FrozenString("MEDIUM"),
		Doc:      "A day with three letters of its month.",
		Examples: examples{{Source: `(.format (LocalDate/of 2024 1 31) (DateTimeFormatter/ofLocalizedDate FormatStyle/MEDIUM))`, Want: `"Jan 31, 2024"`}},
	}, {
		Name: "FormatStyle/LONG", Const: value.FrozenString("LONG"),
		Doc:      "A day with the name of its month.",
		Examples: examples{{Source: `(.format (LocalDate/of 2024 1 31) (DateTimeFormatter/ofLocalizedDate FormatStyle/LONG))`, Want: `"January 31, 2024"`}},
	}, {
		Name: "FormatStyle/FULL", Const: value.FrozenString("FULL"),
		Doc:      "A day with its weekday.",
		Examples: examples{{Source: `(.format (LocalDate/of 2024 1 31) (DateTimeFormatter/ofLocalizedDate FormatStyle/FULL))`, Want: `"Wednesday, January 31, 2024"`}},
	}, {
		Name: "SimpleDateFormat.", Args: "[pattern] [pattern locale]", Fn: withoutLocale(newSimpleDateFormat),
		Doc:      "Returns a lenient formatter of Dates, in UTC.",
		Examples: examples{{Source: `(.format (SimpleDateFormat. "d MMM yyyy") (java.util.Date. 0))`, Want: `"1 Jan 1970"`}},
	}, {
		Name: ".format", Args: "[date formatter] [formatter x]", Fn: formatDate,
		Doc:      "Returns the text of a date, or of a number by a DecimalFormat.",
		Examples: examples{{Source: `(.format (DateTimeFormatter/ofPattern "h:mm a") (LocalDateTime/of 2024 1 31 9 30 15))`, Want: `"9:30 AM"`}},
	}, {
		Name: ".parse", Args: "[formatter s]", Fn: formatterParse,
		Doc:      "Returns the fullest date that s spells, for Instant/from and its kin.",
		Examples: examples{{Source: `(str (LocalDate/from (.parse DateTimeFormatter/BASIC_ISO_DATE "20240131")))`, Want: `"2024-01-31"`}},
	}, {
		Name: ".withZone", Args: "[formatter zone]", Fn: formatterWithZone,
		Doc:      "Returns a formatter that shows moments in a zone, and reads text in it.",
		Examples: examples{{Source: `(.format (.withZone DateTimeFormatter/ISO_LOCAL_TIME ZoneOffset/UTC) (Instant/ofEpochSecond 90000))`, Want: `"01:00:00"`}},
	}, {
		Name: ".withLocale", Args: "[formatter locale]", Fn: withoutLocale(sameFormatter),
		Doc:      "Returns the formatter, since each Locale is English.",
		Examples: examples{{Source: `(.format (.withLocale (DateTimeFormatter/ofPattern "MMM") Locale/US) (LocalDate/of 2024 1 31))`, Want: `"Jan"`}},
	}, {
		Name: ".withResolverStyle", Args: "[formatter style]", Fn: formatterWithStyle,
		Doc:      "Returns a formatter that is strict or smart about a day that its month lacks.",
		Examples: examples{{Source: `(str (LocalDate/parse "2023-02-30" (.withResolverStyle DateTimeFormatter/ISO_LOCAL_DATE ResolverStyle/SMART)))`, Want: `"2023-02-28"`}},
	}, {
		Name: "ResolverStyle/STRICT", Const: value.FrozenString("STRICT"),
		Doc:      "Refuses the 30th of February.",
		Examples: examples{{Source: `(str ResolverStyle/STRICT)`, Want: `"STRICT"`}},
	}, {
		Name: "ResolverStyle/SMART", Const: value.FrozenString("SMART"),
		Doc:      "Reads the 30th of February as that month's last day.",
		Examples: examples{{Source: `(str ResolverStyle/SMART)`, Want: `"SMART"`}},
	}, {
		Name: "LocalDateTime/parse", Args: "[s] [s formatter]", Fn: isoParser(javatime.LocalDateTime, javatime.ISODateTime),
		Doc:      "Returns the LocalDateTime that s spells in ISO form, or as the formatter says.",
		Examples: examples{{Source: `(str (LocalDateTime/parse "2024-01-31T09:30:00"))`, Want: `"2024-01-31T09:30"`}},
	}, {
		Name: "LocalTime/parse", Args: "[s] [s formatter]", Fn: isoParser(javatime.LocalTime, javatime.ISOTime),
		Doc:      "Returns the LocalTime that s spells in ISO form, or as the formatter says.",
		Examples: examples{{Source: `(str (LocalTime/parse "09:30:15.5"))`, Want: `"09:30:15.500"`}},
	}, {
		Name: "YearMonth/parse", Args: "[s] [s formatter]", Fn: isoParser(javatime.YearMonth, "uuuu-MM"),
		Doc:      "Returns the YearMonth that s spells in ISO form, or as the formatter says.",
		Examples: examples{{Source: `(str (YearMonth/parse "2024-01"))`, Want: `"2024-01"`}},
	}, {
		Name: "OffsetDateTime/parse", Args: "[s] [s formatter]", Fn: isoParser(javatime.OffsetDateTime, javatime.ISOOffsetDateTime),
		Doc:      "Returns the OffsetDateTime that s spells in ISO form, or as the formatter says.",
		Examples: examples{{Source: `(str (OffsetDateTime/parse "2024-01-31T09:30:00+01:00"))`, Want: `"2024-01-31T09:30+01:00"`}},
	}, {
		Name: "ZonedDateTime/parse", Args: "[s] [s formatter]", Fn: isoParser(javatime.ZonedDateTime, javatime.ISOOffsetDateTime+javatime.ISORegion),
		Doc:      "Returns the ZonedDateTime that s spells in ISO form, or as the formatter says.",
		Examples: examples{{Source: `(str (ZonedDateTime/parse "2024-01-31T09:30Z[Asia/Tokyo]"))`, Want: `"2024-01-31T18:30+09:00[Asia/Tokyo]"`}},
	}, {
		Name: "DateTimeFormatter/ISO_LOCAL_DATE", Const: isoFormatter(javatime.ISODate),
		Doc:      "Writes a day.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_LOCAL_DATE)`, Want: `"2024-03-30"`}},
	}, {
		Name: "DateTimeFormatter/ISO_DATE", Const: isoFormatter(javatime.ISODate + "[XXX]"),
		Doc:      "Writes a day and any offset.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_DATE)`, Want: `"2024-03-30+01:00"`}},
	}, {
		Name: "DateTimeFormatter/BASIC_ISO_DATE", Const: isoFormatter("uuuuMMdd[XX]"),
		Doc:      "Writes a day without hyphens, and any offset.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/BASIC_ISO_DATE)`, Want: `"20240330+0100"`}},
	}, {
		Name: "DateTimeFormatter/ISO_LOCAL_TIME", Const: isoFormatter(javatime.ISOTime),
		Doc:      "Writes a time.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_LOCAL_TIME)`, Want: `"09:30:00"`}},
	}, {
		Name: "DateTimeFormatter/ISO_TIME", Const: isoFormatter(javatime.ISOTime + "[XXX]"),
		Doc:      "Writes a time and any offset.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_TIME)`, Want: `"09:30:00+01:00"`}},
	}, {
		Name: "DateTimeFormatter/ISO_LOCAL_DATE_TIME", Const: isoFormatter(javatime.ISODateTime),
		Doc:      "Writes a day and a time.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_LOCAL_DATE_TIME)`, Want: `"2024-03-30T09:30:00"`}},
	}, {
		Name: "DateTimeFormatter/ISO_OFFSET_DATE_TIME", Const: isoFormatter(javatime.ISOOffsetDateTime),
		Doc:      "Writes a day, a time and an offset.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_OFFSET_DATE_TIME)`, Want: `"2024-03-30T09:30:00+01:00"`}},
	}, {
		Name: "DateTimeFormatter/ISO_ZONED_DATE_TIME", Const: isoFormatter(javatime.ISOOffsetDateTime + javatime.ISORegion),
		Doc:      "Writes a day, a time, an offset and any region.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_ZONED_DATE_TIME)`, Want: `"2024-03-30T09:30:00+01:00[Europe/Oslo]"`}},
	}, {
		Name: "DateTimeFormatter/ISO_DATE_TIME", Const: isoFormatter(javatime.ISODateTime + "[XXX]" + javatime.ISORegion),
		Doc:      "Writes a day, a time, and any offset and region.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/ISO_DATE_TIME)`, Want: `"2024-03-30T09:30:00+01:00[Europe/Oslo]"`}},
	}, {
		Name: "DateTimeFormatter/RFC_1123_DATE_TIME", Const: isoFormatter("[EEE, ]d MMM uuuu HH:mm[:ss] g"),
		Doc:      "Writes a date as mail and HTTP do.",
		Examples: examples{{Source: `(.format (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") DateTimeFormatter/RFC_1123_DATE_TIME)`, Want: `"Sat, 30 Mar 2024 09:30:00 +0100"`}},
	}, {
		Name: "DateTimeFormatter/ISO_INSTANT", Const: value.FrozenObject(&javatime.Formatter{Pattern: javatime.ISODate + "'T'HH:mm:ssiXXX", Zone: javatime.FixedZone(0), Strict: true}),
		Doc:      "Writes a moment in UTC.",
		Examples: examples{{Source: `(.format DateTimeFormatter/ISO_INSTANT (Instant/ofEpochSecond 90000))`, Want: `"1970-01-02T01:00:00Z"`}},
	}}
}

func isoFormatter(pattern string) value.Value {
	return value.FrozenObject(&javatime.Formatter{Pattern: pattern, Strict: true})
}

func formatterOfPattern(t *eval.Thread, a eval.Args) (value.Value, error) {
	pattern, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	if len(pattern) > javatime.MaxPattern {
		return value.Nil, badJavaValue(a[0], "the pattern is longer than %d bytes", javatime.MaxPattern).WithClass(fault.IllegalArgument)
	}
	if bad := javatime.BadToken(pattern); bad != "" {
		return value.Nil, badJavaValue(a[0], "the pattern has a part with no meaning").WithClass(fault.IllegalArgument).WithDetail("%s", bad).
			WithHint("put other letters in single quotes, as in yyyy-MM-dd'T'HH:mm")
	}
	f := &javatime.Formatter{Pattern: strings.Clone(pattern)}
	return t.NewObject(f, f.Bytes()), nil
}

// formatterArgument returns argument i, and pays for one use of it.
func formatterArgument(t *eval.Thread, a eval.Args, i int) (*javatime.Formatter, error) {
	f, ok := a[i].Object().(*javatime.Formatter)
	if !ok {
		return nil, wantJavaType(a, i, "a DateTimeFormatter").WithHint(`write (DateTimeFormatter/ofPattern "yyyy-MM-dd")`)
	}
	return f, t.Step(textSteps * len(f.Pattern))
}

func formatterWithZone(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := formatterArgument(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	zoned := *f
	zoned.Zone, err = zoneArgument(t, a, 1)
	return t.NewObject(&zoned, zoned.Bytes()), err
}

func formatDate(t *eval.Thread, a eval.Args) (value.Value, error) {
	if f, ok := a[0].Object().(*decimalFormat); ok {
		return f.format(t, a)
	}
	date, formatter := 1, 0
	if isDate(a[0]) {
		date, formatter = 0, 1
	}
	f, err := formatterArgument(t, a, formatter)
	if err != nil {
		return value.Nil, err
	}
	classes := javatime.Temporal
	if f.Simple {
		classes = javatime.Date
	}
	d, err := dateArgument(a, date, classes)
	if err != nil {
		return value.Nil, err
	}
	text, missing := f.Format(d)
	if missing != "" {
		return value.Nil, fault.New(fault.JavaDomainError, "%s has no field %s", d.Class, missing).WithClass(fault.DateTime).
			WithHint("an Instant gets its fields from .atZone, and a LocalDate its time from .atStartOfDay")
	}
	return t.StringOf(text), nil
}

// patternParser makes a class's parse, which takes a formatter, and else reads as byDefault does.
func patternParser(class javatime.Class, byDefault eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 1 {
			return byDefault(t, a)
		}
		f, err := formatterArgument(t, a, 1)
		if err != nil {
			return value.Nil, err
		}
		if f.Simple {
			return value.Nil, wantJavaType(a, 1, "a DateTimeFormatter")
		}
		return parseDate(t, a, f, class)
	}
}

func isoParser(class javatime.Class, pattern string) eval.Func {
	return patternParser(class, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		t.Tick(zoneSteps)
		return parseDate(t, a, &javatime.Formatter{Pattern: pattern, Strict: true}, class)
	})
}

// parseDate reads the first argument as the first of the classes that it can be.
func parseDate(t *eval.Thread, a eval.Args, f *javatime.Formatter, classes ...javatime.Class) (value.Value, error) {
	text, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	for _, class := range classes {
		if d, ok := f.Parse(text, class, func(id string) (*javatime.Zone, bool) { return findZone(t, id) }); ok {
			return dateValue(t, d)
		}
	}
	class := fault.DateTimeParse
	if f.Simple {
		class = fault.TextParse
	}
	return value.Nil, badJavaValue(a[0], "the text is not %s in that form", classes[0]).WithClass(class).
		WithDetail("%s, read as %s", a[0].Brief(), f.Pattern)
}

func formatterParse(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := formatterArgument(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	if f.Simple {
		return parseDate(t, a[1:], f, javatime.Date)
	}
	return parseDate(t, a[1:], f, javatime.ZonedDateTime, javatime.LocalDateTime, javatime.LocalDate, javatime.YearMonth, javatime.LocalTime)
}

func newSimpleDateFormat(t *eval.Thread, a eval.Args) (value.Value, error) {
	v, err := formatterOfPattern(t, a)
	if f, ok := v.Object().(*javatime.Formatter); ok {
		f.Simple = true
		f.Zone, _ = javatime.ZoneOf("UTC")
	}
	return v, err
}

func formatterOfStyle(t *eval.Thread, a eval.Args) (value.Value, error) {
	for _, style := range [...][2]string{{"SHORT", "M/d/yy"}, {"MEDIUM", "MMM d, y"}, {"LONG", "MMMM d, y"}, {"FULL", "EEEE, MMMM d, y"}} {
		if isOneOf(a[0], style[0]) {
			return formatterOfPattern(t, eval.Args{value.FrozenString(style[1])})
		}
	}
	return value.Nil, wantJavaType(a, 0, "a FormatStyle")
}

func sameFormatter(t *eval.Thread, a eval.Args) (value.Value, error) {
	_, err := formatterArgument(t, a, 0)
	return a[0], err
}

func formatterWithStyle(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := formatterArgument(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	if !isOneOf(a[1], "STRICT", "SMART") {
		return value.Nil, wantJavaType(a, 1, "a ResolverStyle")
	}
	styled := *f
	styled.Strict = a[1].Text() == "STRICT"
	return t.NewObject(&styled, styled.Bytes()), nil
}
