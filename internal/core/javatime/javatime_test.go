package javatime

import (
	"math/rand/v2"
	"testing"
)

func text(t Time) string {
	_, s, _ := t.Print()
	return s
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		parse    func(string) (Time, bool)
		in, want string // want is empty for text that is refused
	}{
		{ParseLocalDate, "2024-02-29", "2024-02-29"},
		{ParseLocalDate, "-0001-12-31", "-0001-12-31"},
		{ParseLocalDate, "+12345-01-01", "+12345-01-01"},
		{ParseLocalDate, "12345-01-01", ""},
		{ParseLocalDate, "+2024-01-01", ""},
		{ParseLocalDate, "2023-02-29", ""},
		{ParseLocalDate, "2024-01-01 ", ""},
		{ParseLocalDate, "", ""},
		{ParseInstant, "2024-01-02t03:04:05.1234z", "2024-01-02T03:04:05.123400Z"},
		{ParseInstant, "2024-01-02T00:00:00-01:30", "2024-01-02T01:30:00Z"},
		{ParseInstant, "2024-01-02T24:00:00Z", "2024-01-03T00:00:00Z"},
		{ParseInstant, "2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z"},
		{ParseInstant, "2024-01-02T24:00:01Z", ""},
		{ParseInstant, "2024-01-02T03:04Z", ""},
		{ParseInstant, "2024-01-02T03:04:05+0100", ""},
		{ParseInstant, "2024-01-02T03:04:05.1234567890Z", ""},
		{ParseEnglish, "January 5, 2021", "2021-01-05T00:00:00Z"},
		{ParseEnglish, "Tue Jan 05 10:00:00 EST 2021", "2021-01-05T15:00:00Z"},
		{ParseEnglish, "Tue Jan 05 2021 10:00:00 GMT+0100 (CET)", "2021-01-05T09:00:00Z"},
		{ParseEnglish, "1/5/2021 12:30 AM", "2021-01-05T00:30:00Z"},
		{ParseEnglish, "2021/01/05 1:30pm", "2021-01-05T13:30:00Z"},
		{ParseEnglish, "2021-01-05", ""},
		{ParseEnglish, "Jan 5 21", ""},
		{ParseEnglish, "Feb 30 2021", ""},
		{ParseEnglish, "Jan 5 2021 é", ""},
	} {
		got := ""
		if d, ok := c.parse(c.in); ok {
			got = text(d)
		}
		if got != c.want {
			t.Errorf("%q reads as %q, want %q", c.in, got, c.want)
		}
	}
}

func TestDurationText(t *testing.T) {
	for ms, want := range map[int64]string{
		0: "PT0S", 60_000: "PT1M", 90_000_010: "PT25H0.01S", -500: "PT-0.5S", -60_500: "PT-1M-0.5S", -3_599_999: "PT-59M-59.999S",
	} {
		if got := text(Between(OfMillis(Instant, 250), OfMillis(Instant, 250+ms))); got != want {
			t.Errorf("%d ms prints as %s, want %s", ms, got, want)
		}
	}
}

func TestRangeEndsWithTheYears(t *testing.T) {
	first, _ := localDateOf(-MaxYear, 1, 1)
	last, _ := localDateOf(MaxYear, 12, 31)
	if !first.InRange() || !last.InRange() {
		t.Error("the first or the last day is out of range")
	}
	first.Seconds--
	last.Seconds += Day
	if first.InRange() || last.InRange() {
		t.Error("the range goes past the first or the last day")
	}
}

func TestInstantsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		want := OfMillis(Instant, int64(random.Uint64())>>random.IntN(40))
		if got, ok := ParseInstant(text(want)); !ok || got != want {
			t.Fatalf("%s reads back as %s", text(want), text(got))
		}
	}
}
