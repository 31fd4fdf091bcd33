package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/testbin"
)

func TestScore(t *testing.T) {
	const dir = "testdata"
	ptc := testbin.Path(t)
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--cases", dir, ptc, "eval", "--jsonl"}, 1, "testdata/sums       1       1   50.0%\n"},
		{[]string{"--json", "--cases", dir, ptc, "eval", "--jsonl"}, 1,
			`{"passed":1,"failed":1,"topics":[{"topic":"testdata/sums","passed":1,"failures":[{"id":"wrong",`},
		{[]string{"--cases", dir, filepath.Join(dir, "absent")}, 2, "starting the program"},
		{[]string{"--cases", t.TempDir(), ptc}, 2, "holds no .jsonl file"},
		{nil, 2, "Usage: score"},
	} {
		var out strings.Builder
		if status := run(t.Context(), c.args, &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%v: exit %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, &out)
		}
	}
}
