package lang_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/ptc/ptc/lang"
)

func TestDecimalLeavesWithItsDigits(t *testing.T) {
	v := valueOf(t, `10.10M`)
	if f, _ := v.Float64(); v.Kind() != lang.Decimal || v.String() != "10.10M" || f != 10.1 || v.BigInt() != nil {
		t.Errorf("got the %s %v, which is near %v", v.Kind(), v, f)
	}
	if text, err := v.MarshalJSON(); err != nil || string(text) != "10.10" {
		t.Errorf("MarshalJSON gave %s, %v", text, err)
	}
	var number json.Number
	if err := v.Decode(&number); err != nil || number != "10.10" {
		t.Errorf("Decode gave %s, %v", number, err)
	}
}

func TestDecimalDecodesToFloatOnlyIfThatLosesNothing(t *testing.T) {
	var got []any
	err := valueOf(t, `[10.10M 1E+3M 12345678901234567.890M]`).Decode(&got)
	want := []any{10.1, int64(1000), json.Number("12345678901234567.890")}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}
