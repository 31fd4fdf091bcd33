package stdlib

import (
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

func dateZones() []eval.Builtin {
	return []eval.Builtin{{
		Name: "ZoneId/of", Args: "[id]", Fn: zoneOf,
		Doc:      "Returns the zone of a region or an offset.",
		Examples: examples{{Source: `(str (ZoneId/of "Asia/Tokyo"))`, Want: `"Asia/Tokyo"`}},
	}, {
		Name: "ZoneId/systemDefault", Args: "[]", Fn: defaultZone,
		Doc:      "Returns UTC, on any machine.",
		Examples: examples{{Source: `(str (ZoneId/systemDefault))`, Want: `"UTC"`}},
	}, {
		Name: "ZoneOffset/of", Args: "[id]", Fn: zoneOf,
		Doc:      "Is ZoneId/of.",
		Examples: examples{{Source: `(str (ZoneOffset/of "+0530"))`, Want: `"+05:30"`}},
	}, {
		Name: "ZoneOffset/ofHours", Args: "[hours]", Fn: offsetOfHours,
		Doc:      "Returns the zone so many hours east of UTC.",
		Examples: examples{{Source: `(str (ZoneOffset/ofHours -5))`, Want: `"-05:00"`}},
	}, {
		Name: "ZoneOffset/ofHoursMinutes", Args: "[hours minutes]", Fn: offsetOfHours,
		Doc:      "Returns the zone so far east of UTC.",
		Examples: examples{{Source: `(str (ZoneOffset/ofHoursMinutes 5 30))`, Want: `"+05:30"`}},
	}, {
		Name: "ZoneOffset/UTC", Const: value.FrozenObject(javatime.FixedZone(0)),
		Doc:      "The offset of zero.",
		Examples: examples{{Source: `(str ZoneOffset/UTC)`, Want: `"Z"`}},
	}, {
		Name: ".atZone", Args: "[date zone]", Fn: inZone(javatime.Instant|javatime.LocalDateTime, javatime.ZonedDateTime, false),
		Doc:      "Returns an Instant or a LocalDateTime as a ZonedDateTime.",
		Examples: examples{{Source: `(str (.atZone (Instant/ofEpochSecond 90000) (ZoneId/of "Asia/Tokyo")))`, Want: `"1970-01-02T10:00+09:00[Asia/Tokyo]"`}},
	}, {
		Name: ".atOffset", Args: "[date offset]", Fn: inZone(javatime.Instant|javatime.LocalDateTime, javatime.OffsetDateTime, false),
		Doc:      "Returns an Instant or a LocalDateTime as an OffsetDateTime.",
		Examples: examples{{Source: `(str (.atOffset (Instant/ofEpochSecond 90000) ZoneOffset/UTC))`, Want: `"1970-01-02T01:00Z"`}},
	}, {
		Name: ".atStartOfDay", Args: "[date] [date zone]", Fn: atStartOfDay,
		Doc:      "Returns the first time of a LocalDate, in any zone.",
		Examples: examples{{Source: `(str (.atStartOfDay (LocalDate/of 2024 1 31) (ZoneId/of "Asia/Tokyo")))`, Want: `"2024-01-31T00:00+09:00[Asia/Tokyo]"`}},
	}, {
		Name: ".withZoneSameInstant", Args: "[date zone]", Fn: inZone(javatime.Zoned, javatime.ZonedDateTime, false),
		Doc:      "Returns the same moment in another zone.",
		Examples: examples{{Source: `(str (.withZoneSameInstant (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") ZoneOffset/UTC))`, Want: `"2024-03-30T08:30Z"`}},
	}, {
		Name: ".withZoneSameLocal", Args: "[date zone]", Fn: inZone(javatime.Zoned, javatime.ZonedDateTime, true),
		Doc:      "Returns the same day and time in another zone.",
		Examples: examples{{Source: `(str (.withZoneSameLocal (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]") ZoneOffset/UTC))`, Want: `"2024-03-30T09:30Z"`}},
	}, {
		Name: ".atZoneSameInstant", Args: "[date zone]", Fn: inZone(javatime.Zoned, javatime.ZonedDateTime, false),
		Doc:      "Is .withZoneSameInstant.",
		Examples: examples{{Source: `(str (.atZoneSameInstant (OffsetDateTime/parse "2024-01-31T20:00Z") (ZoneId/of "Asia/Tokyo")))`, Want: `"2024-02-01T05:00+09:00[Asia/Tokyo]"`}},
	}, {
		Name: ".withOffsetSameInstant", Args: "[date offset]", Fn: inZone(javatime.Zoned, javatime.OffsetDateTime, false),
		Doc:      "Returns the same moment at another offset.",
		Examples: examples{{Source: `(str (.withOffsetSameInstant (OffsetDateTime/parse "2024-01-31T20:00-05:00") ZoneOffset/UTC))`, Want: `"2024-02-01T01:00Z"`}},
	}, {
		Name: ".withEarlierOffsetAtOverlap", Args: "[date]", Fn: atOverlap(-1),
		Doc:      "Returns the first of two moments at which the clocks show the same time.",
		Examples: examples{{Source: `(str (.getOffset (.withEarlierOffsetAtOverlap (ZonedDateTime/parse "2024-10-27T02:30+01:00[Europe/Oslo]"))))`, Want: `"+02:00"`}},
	}, {
		Name: ".withLaterOffsetAtOverlap", Args: "[date]", Fn: atOverlap(1),
		Doc:      "Returns the second of them.",
		Examples: examples{{Source: `(str (.getOffset (.withLaterOffsetAtOverlap (ZonedDateTime/parse "2024-10-27T02:30+02:00[Europe/Oslo]"))))`, Want: `"+01:00"`}},
	}, {
		Name: ".toInstant", Args: "[date] [date offset]", Fn: datePart(javatime.Moments, javatime.Instant),
		Doc:      "Returns the moment of a Date, of a date in a zone, or of a LocalDateTime at an offset.",
		Examples: examples{{Source: `(str (.toInstant (LocalDateTime/of 2024 1 31 9 30 15) ZoneOffset/UTC))`, Want: `"2024-01-31T09:30:15Z"`}},
	}, {
		Name: ".toEpochSecond", Args: "[date] [date offset]", Fn: epochSecond(javatime.Zoned),
		Doc:      "Returns the seconds from the start of 1970 to that moment.",
		Examples: examples{{Source: `(.toEpochSecond (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]"))`, Want: `1711787400`}},
	}, {
		Name: ".toOffsetDateTime", Args: "[date]", Fn: datePart(javatime.Zoned, javatime.OffsetDateTime),
		Doc:      "Returns a date with only the offset of its zone.",
		Examples: examples{{Source: `(str (.toOffsetDateTime (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]")))`, Want: `"2024-03-30T09:30+01:00"`}},
	}, {
		Name: ".toZonedDateTime", Args: "[date]", Fn: datePart(javatime.Zoned, javatime.ZonedDateTime),
		Doc:      "Returns an OffsetDateTime as a ZonedDateTime.",
		Examples: examples{{Source: `(str (.toZonedDateTime (OffsetDateTime/parse "2024-01-31T20:00Z")))`, Want: `"2024-01-31T20:00Z"`}},
	}, {
		Name: ".getZone", Args: "[date]", Fn: getZone(javatime.ZonedDateTime),
		Doc:      "Returns the zone of a date.",
		Examples: examples{{Source: `(str (.getZone (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]")))`, Want: `"Europe/Oslo"`}},
	}, {
		Name: ".getOffset", Args: "[date] [rules instant]", Fn: getOffset,
		Doc:      "Returns the offset from UTC of a date, or of a zone at an Instant.",
		Examples: examples{{Source: `(str (.getOffset (ZonedDateTime/parse "2024-03-30T09:30+01:00[Europe/Oslo]")))`, Want: `"+01:00"`}},
	}, {
		Name: ".getId", Args: "[zone]", Fn: zoneID,
		Doc:      "Returns the name of a zone.",
		Examples: examples{{Source: `(.getId (ZoneId/of "Asia/Tokyo"))`, Want: `"Asia/Tokyo"`}},
	}, {
		Name: ".getRules", Args: "[zone]", Fn: zoneRules,
		Doc:      "Returns the rules of a zone, which are the zone itself.",
		Examples: examples{{Source: `(str (.getOffset (.getRules (ZoneId/of "Asia/Tokyo")) Instant/EPOCH))`, Want: `"+09:00"`}},
	}, {
		Name: ".isDaylightSavings", Args: "[rules instant]", Fn: isSummerTime,
		Doc:      "Tests whether a zone is on summer time at an Instant.",
		Examples: examples{{Source: `(.isDaylightSavings (.getRules (ZoneId/of "Europe/Oslo")) (Instant/parse "2024-07-01T00:00:00Z"))`, Want: `true`}},
	}, {
		Name: ".getTotalSeconds", Args: "[offset]", Fn: totalSeconds,
		Doc:      "Returns the seconds by which an offset is east of UTC.",
		Examples: examples{{Source: `(.getTotalSeconds (ZoneOffset/ofHours 2))`, Want: `7200`}},
	}, {
		Name: "ZonedDateTime/of", Args: "[date-time zone] [date time zone] [year month day hour minute second nano zone]",
		Fn:       zonedOfFields(javatime.ZonedDateTime),
		Doc:      "Returns a day and a time in a zone.",
		Examples: examples{{Source: `(str (ZonedDateTime/of 2024 1 31 9 30 0 0 ZoneOffset/UTC))`, Want: `"2024-01-31T09:30Z"`}},
	}, {
		Name: "OffsetDateTime/of", Args: "[date-time zone] [date time zone] [year month day hour minute second nano zone]",
		Fn:       zonedOfFields(javatime.OffsetDateTime),
		Doc:      "Returns a day and a time in a zone.",
		Examples: examples{{Source: `(str (OffsetDateTime/of 2024 1 31 9 30 0 0 ZoneOffset/UTC))`, Want: `"2024-01-31T09:30Z"`}},
	}, {
		Name: "LocalDate/ofInstant", Args: "[instant zone]", Fn: inZone(javatime.Instant, javatime.LocalDate, false),
		Doc:      "Returns the LocalDate of an Instant in a zone.",
		Examples: examples{{Source: `(str (LocalDate/ofInstant (Instant/ofEpochSecond 90000) (ZoneId/of "Asia/Tokyo")))`, Want: `"1970-01-02"`}},
	}, {
		Name: "LocalTime/ofInstant", Args: "[instant zone]", Fn: inZone(javatime.Instant, javatime.LocalTime, false),
		Doc:      "Returns the LocalTime of an Instant in a zone.",
		Examples: examples{{Source: `(str (LocalTime/ofInstant (Instant/ofEpochSecond 90000) (ZoneId/of "Asia/Tokyo")))`, Want: `"10:00"`}},
	}, {
		Name: "LocalDateTime/ofInstant", Args: "[instant zone]", Fn: inZone(javatime.Instant, javatime.LocalDateTime, false),
		Doc:      "Returns the LocalDateTime of an Instant in a zone.",
		Examples: examples{{Source: `(str (LocalDateTime/ofInstant (Instant/ofEpochSecond 90000) (ZoneId/of "Asia/Tokyo")))`, Want: `"1970-01-02T10:00"`}},
	}, {
		Name: "LocalDateTime/ofEpochSecond", Args: "[seconds nanos offset]", Fn: localOfEpochSecond,
		Doc:      "Returns the LocalDateTime at an offset, so long into 1970.",
		Examples: examples{{Source: `(str (LocalDateTime/ofEpochSecond 90000 0 ZoneOffset/UTC))`, Want: `"1970-01-02T01:00"`}},
	}, {
		Name: "OffsetDateTime/ofInstant", Args: "[instant zone]", Fn: inZone(javatime.Instant, javatime.OffsetDateTime, false),
		Doc:      "Returns the OffsetDateTime of an Instant in a zone.",
		Examples: examples{{Source: `(str (OffsetDateTime/ofInstant (Instant/ofEpochSecond 90000) (ZoneId/of "Asia/Tokyo")))`, Want: `"1970-01-02T10:00+09:00"`}},
	}, {
		Name: "ZonedDateTime/ofInstant", Args: "[instant zone]", Fn: inZone(javatime.Instant, javatime.ZonedDateTime, false),
		Doc:      "Returns the ZonedDateTime of an Instant in a zone.",
		Examples: examples{{Source: `(str (ZonedDateTime/ofInstant (Instant/ofEpochSecond 90000) (ZoneId/of "Asia/Tokyo")))`, Want: `"1970-01-02T10:00+09:00[Asia/Tokyo]"`}},
	}, {
		Name: "Instant/now", Args: "[]", Fn: dateNow(javatime.Instant),
		Doc:      "Returns this moment.",
		Examples: examples{{Source: `(inst? (Instant/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "LocalDate/now", Args: "[] [zone]", Fn: dateNow(javatime.LocalDate),
		Doc:      "Returns the LocalDate of now, in a zone or in UTC.",
		Examples: examples{{Source: `(some? (LocalDate/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "LocalTime/now", Args: "[] [zone]", Fn: dateNow(javatime.LocalTime),
		Doc:      "Returns the LocalTime of now, in a zone or in UTC.",
		Examples: examples{{Source: `(some? (LocalTime/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "LocalDateTime/now", Args: "[] [zone]", Fn: dateNow(javatime.LocalDateTime),
		Doc:      "Returns the LocalDateTime of now, in a zone or in UTC.",
		Examples: examples{{Source: `(some? (LocalDateTime/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "OffsetDateTime/now", Args: "[] [zone]", Fn: dateNow(javatime.OffsetDateTime),
		Doc:      "Returns the OffsetDateTime of now, in a zone or in UTC.",
		Examples: examples{{Source: `(some? (OffsetDateTime/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "ZonedDateTime/now", Args: "[] [zone]", Fn: dateNow(javatime.ZonedDateTime),
		Doc:      "Returns the ZonedDateTime of now, in a zone or in UTC.",
		Examples: examples{{Source: `(some? (ZonedDateTime/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "YearMonth/now", Args: "[] [zone]", Fn: dateNow(javatime.YearMonth),
		Doc:      "Returns the YearMonth of now, in a zone or in UTC.",
		Examples: examples{{Source: `(some? (YearMonth/now))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "Year/now", Args: "[] [zone]", Fn: yearNow,
		Doc:      "Returns the Year of now, in a zone or in UTC.",
		Examples: examples{{Source: `(int? (.getValue (Year/now)))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "System/nanoTime", Args: "[]", Fn: nanoTime,
		Doc:      "Returns the clock in nanoseconds.",
		Examples: examples{{Source: `(int? (System/nanoTime))`, Want: `true`}},
		Traits:   hasEffects,
	}}
}

// zoneSteps pays for finding a zone. It is the same whether or not its rules have been loaded.
const zoneSteps = 100

// Each name that is no zone costs a search of the database's files.
const (
	missingZoneSteps = 5000
	missingZoneBytes = 48 << 10
)

func findZone(t *eval.Thread, id string) (*javatime.Zone, bool) {
	if t.Step(zoneSteps) != nil {
		return nil, false
	}
	zone, ok := javatime.ZoneOf(id)
	if !ok {
		t.Tick(missingZoneSteps)
		t.Charge(missingZoneBytes)
	}
	return zone, ok
}

func zoneOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	id, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	zone, ok := findZone(t, id)
	if !ok {
		return value.Nil, badJavaValue(a[0], "there is no such time zone").WithClass(fault.ZoneRules).
			WithHint(`a zone is a region such as "Europe/Oslo", an offset such as "+02:00", or "UTC"`)
	}
	return t.NewObject(zone, javatime.ZoneSize), nil
}

func defaultZone(t *eval.Thread, _ eval.Args) (value.Value, error) {
	return zoneOf(t, eval.Args{value.FrozenString("UTC")})
}

func offsetOfHours(t *eval.Thread, a eval.Args) (value.Value, error) {
	hours, err := a.Int(0)
	if err != nil {
		return value.Nil, err
	}
	minutes, err := optionalInt(a, 1, 0)
	if err != nil {
		return value.Nil, err
	}
	if hours < -18 || hours > 18 || minutes < -59 || minutes > 59 || hours*minutes < 0 {
		return value.Nil, noSuchDate(a)
	}
	return t.NewObject(javatime.FixedZone(hours*javatime.Hour+minutes*javatime.Minute), javatime.ZoneSize), nil
}

func zoneArgument(t *eval.Thread, a eval.Args, i int) (*javatime.Zone, error) {
	t.Tick(textSteps)
	zone, ok := a[i].Object().(*javatime.Zone)
	if !ok {
		return nil, wantJavaType(a, i, "a ZoneId").WithHint(`write (ZoneId/of "Europe/Oslo") or ZoneOffset/UTC`)
	}
	return zone, nil
}

// momentArgument returns the first argument, of one of the classes. If a zone follows, it is a LocalDateTime there.
func momentArgument(t *eval.Thread, a eval.Args, classes javatime.Class) (javatime.Time, error) {
	if len(a) == 1 {
		return dateArgument(a, 0, classes)
	}
	d, err := dateArgument(a, 0, javatime.LocalDateTime)
	if err != nil {
		return d, err
	}
	zone, err := zoneArgument(t, a, 1)
	if err != nil {
		return d, err
	}
	return d.At(zone), nil
}

// inZone makes a function of a date and a zone. It keeps the moment if there is one, unless it keeps the clock.
func inZone(from, class javatime.Class, keepsClock bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, from)
		if err != nil {
			return value.Nil, err
		}
		zone, err := zoneArgument(t, a, 1)
		if err != nil {
			return value.Nil, err
		}
		if keepsClock || d.Class&javatime.Moments == 0 {
			return dateValue(t, d.At(zone).As(class))
		}
		return dateValue(t, d.In(zone).As(class))
	}
}

func atStartOfDay(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return datePart(javatime.LocalDate, javatime.LocalDateTime)(t, a)
	}
	return inZone(javatime.LocalDate, javatime.ZonedDateTime, true)(t, a)
}

func zonedOfFields(class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		last := len(a) - 1
		zone, err := zoneArgument(t, a, last)
		if err != nil {
			return value.Nil, err
		}
		d, err := localOfFields(a[:last], javatime.YearField)
		if err != nil {
			return value.Nil, err
		}
		return dateValue(t, d.At(zone).As(class))
	}
}

func getZone(class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, javatime.Zoned)
		if err != nil {
			return value.Nil, err
		}
		return t.NewObject(d.As(class).Zone, javatime.ZoneSize), nil
	}
}

func zoneID(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := zoneArgument(t, a, 0); err != nil {
		return value.Nil, err
	}
	return strOf(&t.Heap, a[0])
}

func totalSeconds(t *eval.Thread, a eval.Args) (value.Value, error) {
	zone, err := zoneArgument(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	return value.Int(int64(zone.OffsetAt(0))), nil
}

func dateNow(class javatime.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (v value.Value, err error) {
		zone, _ := javatime.ZoneOf("UTC")
		if len(a) == 1 {
			if zone, err = zoneArgument(t, a, 0); err != nil {
				return value.Nil, err
			}
		}
		now := t.Now()
		return dateValue(t, javatime.Time{Seconds: now.Unix(), Nanos: int32(now.Nanosecond())}.In(zone).As(class))
	}
}

func nanoTime(t *eval.Thread, _ eval.Args) (value.Value, error) {
	return value.Int(t.Now().UnixNano()), nil
}

func yearNow(t *eval.Thread, a eval.Args) (value.Value, error) {
	today, err := dateNow(javatime.LocalDate)(t, a)
	if err != nil {
		return value.Nil, err
	}
	return dateField(javatime.LocalDate, time.Time.Year)(t, eval.Args{today})
}

func localOfEpochSecond(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
	if _, err = zoneArgument(t, a, 2); err == nil {
		a[1], err = ofSeconds(javatime.Instant)(t, a)
	}
	if err != nil {
		return value.Nil, err
	}
	return inZone(javatime.Instant, javatime.LocalDateTime, false)(t, a[1:])
}

// atOverlap makes a method that prefers the offset of the day before, or of the day after.
func atOverlap(days int64) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		d, err := dateArgument(a, 0, javatime.ZonedDateTime)
		if err != nil {
			return value.Nil, err
		}
		t.Tick(textSteps)
		return dateValue(t, d.Add(javatime.Time{Seconds: days * javatime.Day}).WithWall(d.Wall()))
	}
}

func zoneRules(t *eval.Thread, a eval.Args) (value.Value, error) {
	_, err := zoneArgument(t, a, 0)
	return a[0], err
}

// zoneAtInstant returns the second argument in the zone that is the first.
func zoneAtInstant(t *eval.Thread, a eval.Args) (javatime.Time, error) {
	zone, err := zoneArgument(t, a, 0)
	if err != nil {
		return javatime.Time{}, err
	}
	d, err := dateArgument(a, 1, javatime.Instant)
	return d.In(zone), err
}

func getOffset(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return getZone(javatime.OffsetDateTime)(t, a)
	}
	d, err := zoneAtInstant(t, a)
	if err != nil {
		return value.Nil, err
	}
	return t.NewObject(javatime.FixedZone(d.Offset()), javatime.ZoneSize), nil
}

func isSummerTime(t *eval.Thread, a eval.Args) (value.Value, error) {
	d, err := zoneAtInstant(t, a)
	return value.Bool(err == nil && d.IsSummerTime()), err
}
