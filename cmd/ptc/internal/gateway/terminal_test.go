package gateway

import (
	"slices"
	"strings"
	"testing"
)

func TestProgramsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	const writes = `(doseq [id (range 12)] (tool/refund {:id id}))`
	for _, c := range []struct {
		name, typed  string
		programs     []string
		shows        string
		status, sent int
	}{
		{"definitions last", "", []string{`(def id (:id (tool/get_order {:id 7})))`, `(inc id)`}, "\n8\n", 0, 0},
		{"a failure ends it", "y\n", []string{`(tool/get_order {:id 13})`, writes}, "order 13 is locked", 1, 0},
		{"each write is asked for", strings.Repeat("y\n", 12), []string{writes}, "12 writes sent", 0, 12},
		{"a no refuses", "Yes\r\nn\n", []string{writes}, "did not approve", 1, 1},
		{"so does silence", "", []string{writes}, `refund {"id":0}`, 1, 0},
		{"text stays text", "", []string{`(println "\u001b[2J")`}, `\u001b[2J`, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d := newDepot(t)
			args := []string{"--url", d.url}
			for _, program := range c.programs {
				args = append(args, "-e", program)
			}
			cmd := ptcMCP(t, t.TempDir(), args...)
			cmd.Stdin = strings.NewReader(c.typed)
			out, _ := cmd.CombinedOutput()
			d.mu.Lock()
			defer d.mu.Unlock()
			sent := slices.DeleteFunc(d.calls, func(call string) bool { return !strings.HasPrefix(call, "refund") })
			if cmd.ProcessState.ExitCode() != c.status || len(sent) != c.sent || !strings.Contains(string(out), c.shows) {
				t.Errorf("%v after the writes %v, and\n%s", cmd.ProcessState, sent, out)
			}
		})
	}
}
