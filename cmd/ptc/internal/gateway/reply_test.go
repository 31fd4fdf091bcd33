package gateway

import (
	"strings"
	"testing"
)

func TestTheExpressionForTheRestGivesIt(t *testing.T) {
	t.Parallel()
	c := connect(t, t.TempDir())
	for program, want := range map[string]string{
		`{(keyword "unit price") (range 5000)}`:    "[42… 4999]",
		`{:a/b {(keyword "") {:c (range 5000)}}}`:  "[42… 4999]",
		`["rows" (range 5000)]`:                    "[42… 4999]",
		`(keyword (apply str (repeat 30000 "k")))`: `":kkk…(subs *1 …`,
	} {
		_, rest, _ := strings.Cut(c.eval(program), "get the rest with ")
		c.expect(c.eval(strings.TrimSuffix(rest, ".")), want)
	}
}
