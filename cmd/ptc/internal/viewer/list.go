package viewer

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/cmd/ptc/internal/report"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/units"
)

const runsPerPage = 200

// A filter is what the form above the list asks for. An empty field asks for nothing.
type filter struct {
	text   string
	status string
	within string // a duration
}

func (f filter) admits(run *saved.Summary, origin *record.Origin) bool {
	if f.status != "" && run.Status != f.status {
		return false
	}
	if d, err := time.ParseDuration(f.within); err == nil && time.Since(run.Start) > d {
		return false
	}
	// A trace has only the fingerprints of these labels, so they are found by their whole text.
	labels := []string{run.Labels.Name, run.Labels.Model, run.Labels.Provider}
	isLabel := func(text string) bool { return slices.Contains(labels, canon.Digest([]byte(text))) }
	if f.text == "" || isLabel(f.text) {
		return true
	}
	readable := slices.Concat(labels, []string{run.RunID, run.Name(), run.Reason, run.FailureKind, report.Application(run, origin)})
	if origin != nil {
		readable = append(readable, origin.Entry)
	}
	for key, value := range run.Labels.Tags {
		readable = append(readable, key+": "+value, key+"="+value)
	}
	text := strings.ToLower(strings.Join(readable, " "))
	return !slices.ContainsFunc(strings.Fields(f.text), func(word string) bool {
		return !strings.Contains(text, strings.ToLower(word)) && !isLabel(word)
	})
}

func (v *Viewer) list(w http.ResponseWriter, r *http.Request) {
	runs, skipped, err := saved.List(v.config.Traces)
	if err != nil {
		v.fail(w, "The folder cannot be read", err)
		return
	}
	f, total := filter{strings.TrimSpace(r.FormValue("q")), r.FormValue("status"), r.FormValue("within")}, len(runs)
	origins := v.origins(runs)
	runs = slices.DeleteFunc(runs, func(run *saved.Summary) bool { return !f.admits(run, origins[run]) })
	from, _ := strconv.Atoi(r.FormValue("from")) // or the first
	from = min(max(from, 0), len(runs))
	to := min(from+runsPerPage, len(runs))

	send(w, http.StatusOK, v.document("/", "Runs", func(w *htmlpage.Writer) {
		w.Put(`<p class="dim">? in <code>?</code></p>`, units.Count(total, "run"), v.config.Traces)
		v.filterForm(w, f)
		writeSkipped(w, units.Count(len(skipped), "file")+" could not be read", skipped)
		switch {
		case total == 0:
			w.Put(`<p class="card">Nothing is recorded here yet. Use <code>ptc run</code> with <code>--debug</code> or <code>--trace-dir</code>, and reload.</p>`)
		case from == to:
			w.Put(`<p class="card">No run matches. <a href="?">Show all</a></p>`, v.address("/"))
		default:
			v.table(w, runs[from:to], origins)
			link := func(label string, from int) {
				w.Put(` <a href="?">?</a>`, v.address("/", "q", f.text, "status", f.status, "within", f.within, "from", strconv.Itoa(from)), label)
			}
			w.Put(`<p class="pages dim">? to ? of ?`, units.Number(from+1), units.Number(to), units.Number(len(runs)))
			if from > 0 {
				link("Newer", max(from-runsPerPage, 0))
			}
			if to < len(runs) {
				link("Older", to)
			}
			w.Put(`</p>`)
		}
		w.Put(`<footer class="scripted"><kbd>j</kbd> next run <kbd>k</kbd> previous <kbd>Enter</kbd> open <kbd>/</kbd> search <kbd>t</kbd> theme</footer>`)
	}))
}

// origins returns where runs came from, as far as the payloads that may be shown say.
func (v *Viewer) origins(runs []*saved.Summary) map[*saved.Summary]*record.Origin {
	if v.pinned == nil && !v.config.Public {
		return saved.Origins(v.config.Traces, runs)
	}
	origins := map[*saved.Summary]*record.Origin{}
	for _, run := range runs {
		if v.pinned != nil && v.pinned.RunID == run.RunID {
			origins[run] = v.pinned.Origin
		}
	}
	return origins
}

func writeSkipped(w *htmlpage.Writer, title string, skipped []error) {
	if len(skipped) == 0 {
		return
	}
	w.Put(`<details class="card skipped"><summary>?</summary>`, title)
	for _, why := range skipped {
		w.Put(`<p><code>?</code></p>`, why.Error())
	}
	w.Put(`</details>`)
}

func (v *Viewer) filterForm(w *htmlpage.Writer, f filter) {
	w.Put(`<form class="filters" action="/" role="search"><input type="hidden" name="token" value="?">
<input id="search" type="search" name="q" value="?" placeholder="Application, run, reason, tag, or a label in full" aria-label="Search the runs">`, v.token, f.text)
	choice := func(name, label, chosen string, options ...string) {
		w.Put(`<select name="?" aria-label="?">`, name, label)
		for option := range slices.Chunk(options, 2) {
			w.Put(`<option value="?"`, option[0])
			if option[0] == chosen {
				w.Put(` selected`)
			}
			w.Put(`>?</option>`, option[1])
		}
		w.Put(`</select>`)
	}
	choice("status", "Outcome", f.status, "", "Any outcome", saved.OK, "Succeeded", saved.Failed, "Failed", saved.Unfinished, "Unfinished")
	choice("within", "Start", f.within, "", "Any time", "1h", "Last hour", "24h", "Last day", "168h", "Last week")
	w.Put(`<button>Filter</button></form>`)
}

func (v *Viewer) table(w *htmlpage.Writer, runs []*saved.Summary, origins map[*saved.Summary]*record.Origin) {
	w.Put(`<div class="card runs"><table><thead><tr><th>Outcome</th><th>Run</th><th>Started</th>
<th class="number">Duration</th><th class="number">Model calls</th><th class="number">Tokens</th></tr></thead><tbody>`)
	for _, run := range runs {
		class, word := report.Outcome(run)
		w.Put("\n"+`<tr><td><span class="pill ?">?</span></td><td><a class="run" href="?"><b>?</b> <code>?</code></a><p>`,
			class, word, v.address("/run", "file", filepath.Base(run.Files.Trace), "id", run.RunID), report.Application(run, origins[run]), run.Name())
		if run.Reason != "" {
			w.Put(`<span class="reason">?</span> `, cmp.Or(run.FailureKind, run.Reason))
		}
		report.Labels(w, run, origins[run])
		w.Put(`</p></td><td>`)
		w.Time(run.Start)
		w.Put(`</td><td class="number">?</td><td class="number" data-unit="model calls">?</td><td class="number" data-unit="tokens">?</td></tr>`,
			units.Duration(run.Duration()), units.Number(run.ModelCalls), units.Number(run.Tokens.Input+run.Tokens.Output))
	}
	w.Put(`</tbody></table></div>`)
}
