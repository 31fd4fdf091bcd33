package replay

import "testing"

func TestHowTheFirstReleasePrintedLetters(t *testing.T) {
	if got := asWords(`sizes ["S" "M" "L"] ["XL" "S"]`); got != `sizes SML ["XL" "S"]` {
		t.Error(got)
	}
}

func TestHowTheFirstReleaseShowedValues(t *testing.T) {
	for _, c := range []struct {
		was, now string
		same     bool
	}{
		{`{:amount 0.6666666667 :boxes 2.0 :when "May"}`, `{:when "May" :amount 0.6666666666666666 :boxes 2}`, true},
		{`rows: [{"a" 100.0 "b" {:c 1 :d "}"}}] done`, `rows: [{"b" {:d "}" :c 1} "a" 100}] done`, true},
		{`{"a":1,"b":"x"}`, `{"b":"x","a":1}`, true},
		{`[0.0 0.00000015 1000000000000000000000.0 123456789.123456791]`, `[1.0E-11 1.5e-07 1e+21 1.2345678912345679E8]`, true},
		{`[1 2]`, `[2 1]`, false},
		{`{:a 1 :b 2}`, `{:b 1 :a 2}`, false},
		{`{:a "x  y"}`, `{:a "x y"}`, false},
		{`2.5`, `2`, false},
		{`10.0`, `1`, false},
		{`1.20.0`, `1.2.0`, false},
	} {
		if was, now := asFirstShown(c.was), asFirstShown(c.now); (was == now) != c.same {
			t.Errorf("%s gave %s, and %s gave %s", c.was, was, c.now, now)
		}
	}
}
