package units

import (
	"strings"
	"testing"
	"time"
)

func TestUnits(t *testing.T) {
	got := []string{
		Number(-123), Number(-1234567), Count(1, "turn"), Count(1000, "turn"), Size(999), Size(999_999),
		Duration(0), Duration(42 * time.Millisecond), Duration(1234 * time.Millisecond), Duration(119_700 * time.Millisecond),
	}
	if got, want := strings.Join(got, "|"), "-123|-1,234,567|1 turn|1,000 turns|999 B|1.0 MB|<1 ms|42 ms|1.23 s|2 min 0 s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
