// Package units writes the figures of a run for people: counts, durations and
// sizes, each rounded to what a reader can use. A batch's report and the pages
// of the command share it, so that a figure reads the same in all of them.
package units

import (
	"fmt"
	"time"
	"unicode/utf8"
)

// Clip returns at most the first limit bytes of s, without splitting a character.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Number returns n with its thousands set apart.
func Number[N ~int | ~int64 | ~uint64](n N) string {
	s := fmt.Sprint(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Count returns n and a noun that has a regular plural.
func Count[N ~int | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Duration returns d to two or three digits.
func Duration(d time.Duration) string {
	switch seconds := int64(d.Round(time.Second).Seconds()); {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d%time.Minute == 0:
		return fmt.Sprintf("%d min", seconds/60)
	case d%time.Second == 0 && seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 10:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case seconds < 60:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
}

// Size returns a number of bytes in decimal units, as limits are given.
func Size[N ~int | ~int64](n N) string {
	switch {
	case n < 1000:
		return Number(n) + " B"
	case n < 999_950:
		return fmt.Sprintf("%.1f kB", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/1e6)
}
