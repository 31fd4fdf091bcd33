package stdlib_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

// TestHints also runs what each hint leads to, so that none can advise a program that fails.
func TestHints(t *testing.T) {
	const names = `(def day (LocalDate/of 2024 1 2)) (def moment (Instant/ofEpochSecond 86400)) `
	eval := func(source string) (vm.Result, error) {
		return vm.NewSession(vm.WithLimits(vm.Limits{Timeout: time.Minute})).Eval(t.Context(), names+source, lang.Value{})
	}
	for _, c := range []struct{ wrong, says, right, want string }{
		{`(.getYear moment)`, "(LocalDate/parse (subs (str x) 0 10))", `(.getYear (LocalDate/parse (subs (str moment) 0 10)))`, `1970`},
		{`(Duration/between day day)`, ".toEpochDay", `(- (.toEpochDay day) (.toEpochDay day))`, `0`},
		{`(.toEpochMilli day)`, `"T00:00:00Z"`, `(.toEpochMilli (Instant/parse (str day "T00:00:00Z")))`, `1704153600000`},
		{`(.getTime moment)`, "inst-ms", `(inst-ms moment)`, `86400000`},
		{`(.isAfter 5 moment)`, "Instant/ofEpochMilli", `(.isAfter (Instant/ofEpochMilli 5) moment)`, `false`},
		{`(LocalDate/parse "2024-01-02T10:00:00Z")`, "(subs s 0 10)", `(= day (LocalDate/parse (subs "2024-01-02T10:00:00Z" 0 10)))`, `true`},
		{`(- day day)`, ".toEpochDay", `(.toEpochDay day)`, `19724`},
		{`(assoc [1 2] (/ 2 2) 0)`, "quot", `(assoc [1 2] (quot 2 2) 0)`, `[1 0]`},
		{`(update [1 2] (/ 2 2) inc)`, "quot", `(update [1 2] (quot 2 2) inc)`, `[1 3]`},
		{`(bit-and (/ 6 2) 1)`, "long", `(bit-and (long (/ 6 2)) 1)`, `1`},
		{`(Math/abs "-1")`, "parse-long", `(Math/abs (parse-long "-1"))`, `1`},
		{`(.isEmpty [])`, "empty?", `(empty? [])`, `true`},
		{`(str/index-of [1 2] 2)`, ".indexOf", `(.indexOf [1 2] 2)`, `1`},
		{`(sort [{:name 2} {:name 1}])`, "(sort-by :name rows)", `(sort-by :name [{:name 2} {:name 1}])`, `[{:name 1} {:name 2}]`},
		{`(sort [2 "1"])`, `"1" and 2`, `(sort-by str [2 "1"])`, `["1" 2]`},
		{`(max-by identity [2 "1"])`, "one type", `(max-by str [2 "1"])`, `2`},
		{`(transduce (map inc) #(+ %1 %2) 0 [1])`, "(completing f)", `(transduce (map inc) (completing #(+ %1 %2)) 0 [1])`, `2`},
		{`(let [[x & more] #{1}] x)`, "(seq s)", `(let [[x & more] (seq #{1})] x)`, `1`},
	} {
		if _, err := eval(c.wrong); err == nil {
			t.Errorf("%s gives no error", c.wrong)
		} else if e := lang.ErrorOf(err); !strings.Contains(e.Message+e.Hint, c.says) {
			t.Errorf("%s: got %q with the hint %q, want %q", c.wrong, e.Message, e.Hint, c.says)
		}
		if result, err := eval(c.right); err != nil || result.Value.String() != c.want {
			t.Errorf("%s: got %s (error: %v), want %s", c.right, result.Value, err, c.want)
		}
	}
}
