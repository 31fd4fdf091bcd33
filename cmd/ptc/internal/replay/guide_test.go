package replay

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// shopModel asks for the stock, and gives up when that fails.
func shopModel(w http.ResponseWriter, r modeltest.Request) {
	if strings.Contains(r.Body, "tool_call_id") {
		modeltest.Program(`(fail "stock/units does not work")`)(w, r)
	} else {
		modeltest.Program(`(return (reduce + (pmap stock/units ["A-1" "B-2"])))`)(w, r)
	}
}

// TestGuide runs the commands of docs/replay.md, which need servers, and holds it to what they print. There, … is any text.
func TestGuide(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/replay.md")
	w := newWorld(t, shopModel)
	w.must(err)
	says(t, string(page), w.read("stock.clj"))
	var ran []string
	for _, block := range regexp.MustCompile("(?s)```shell-session\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for _, step := range strings.Split("\n"+block[1], "\n$ ptc ")[1:] {
			line, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
			out, _ := w.command(strings.Fields(line)...).CombinedOutput()
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")
			if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(string(out))) {
				t.Errorf("ptc %s printed:\n%s", line, out)
			}
			ran = append(ran, line)
			w.unplug() // only the first command has servers and a credential
		}
	}
	says(t, strings.Join(ran, "\n"), "--debug", "inspect", "materialize", "replay check", "replay export", "run ptc.json --host-config offline")
}
