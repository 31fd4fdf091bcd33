// Package report renders the record of one run as a page that stands alone.
//
// The page answers from the top down: how the run ended and why, where its time
// and quotas went, and then every step. All of it is HTML, and so reads without
// its script, which adds only filters, search and keys.
//
// Render works on a saved.Run in three steps. flow.go lays its steps out as nodes,
// in groups such as an agent's turns. cause.go looks among them for the failure that
// the run's ending carries. The other files each write one part of the page, and share
// a budget of bytes among the payloads, so that a large record makes a bounded page.
package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/safefile"
)

var (
	//go:embed report.css
	style string
	//go:embed report.js
	script string
)

// A report is one page being written.
type report struct {
	*htmlpage.Writer
	run    *saved.Run
	groups []*group
	nodes  []*node // of all the groups, in the order they were met
	blame  blame

	share   int               // how much is shown of each payload of a step that went well
	sources map[string]string // by hash; "" if not recorded
	quoted  int               // bytes of components that were searched for excerpts
	folded  int               // bytes of the page that are the rests of payloads
}

// Render returns the page of a run. The links go in its top bar.
func Render(run *saved.Run, links ...htmlpage.Link) []byte {
	r := &report{run: run, sources: map[string]string{}}
	r.groups, r.nodes = flowOf(run)
	r.blame = r.findBlame()
	r.share = min(max(pageBytes/(len(r.nodes)+1), leastBytes), mostBytes)
	assets := htmlpage.Assets{Style: style, Script: script}
	if run.Unstarted() {
		assets.Script = "" // it is all about steps
	}
	return assets.Document(r.title()+" · "+run.RunID, func(w *htmlpage.Writer) {
		r.Writer = w
		w.Bar(links)
		r.header()
		w.Put(`<main>`)
		r.verdict()
		r.notices()
		if run.Unstarted() { // it has no steps, and spent nothing
			r.appendix()
			w.Put(`</main>`)
			return
		}
		w.Put(`<div class="panels">`)
		r.timeline()
		r.quotas()
		w.Put(`</div>`)
		r.controls()
		r.flow()
		r.appendix()
		w.Put(`</main><footer class="scripted"><kbd>j</kbd> next step <kbd>k</kbd> previous <kbd>Enter</kbd> open or close
<kbd>f</kbd> next failure <kbd>/</kbd> search <kbd>Esc</kbd> clear <kbd>e</kbd> expand all <kbd>c</kbd> collapse all <kbd>t</kbd> theme</footer>`)
	})
}

// Save writes the page beside the run's record, in place of an earlier one, and returns its path.
// A page with payloads goes beside the file that has them, and is as private.
func Save(run *saved.Run) (path string, err error) {
	folder := filepath.Dir(cmp.Or(run.Files.Inspection, run.Files.Trace))
	path = filepath.Join(folder, url.PathEscape(run.Name())+".report.html")
	return path, safefile.Replace(path, Render(run), safefile.OwnerOnly)
}

// Outcome returns the class and the word for how a run ended.
func Outcome(run *saved.Summary) (class, word string) {
	switch {
	case run.Status == saved.OK:
		return good, "Succeeded"
	case run.Status == saved.Unfinished:
		return open, "Unfinished"
	case run.Paused():
		return open, "Paused"
	case run.Unstarted():
		return bad, "Did not start"
	}
	return bad, "Failed"
}

// Application returns the best name that a record has for what ran, or "". origin may be nil.
func Application(run *saved.Summary, origin *record.Origin) string {
	switch {
	case origin == nil:
		own := slices.DeleteFunc(slices.Clone(run.ComponentIDs), bundle.IsLibrary)
		return strings.Join(own, ", ")
	case origin.Manifest == "":
		return "REPL"
	}
	// Most manifests are called ptc.json, so the folder tells them apart.
	file := filepath.Join(filepath.Base(filepath.Dir(origin.Manifest)), filepath.Base(origin.Manifest))
	if origin.Label == "" {
		return file
	}
	return origin.Label + " (" + file + ")"
}

// Labels writes a run's labels. A trace keeps the tags readable, and of the others only fingerprints.
func Labels(w *htmlpage.Writer, run *saved.Summary, origin *record.Origin) {
	labels := run.Labels
	if run.Private {
		w.Put(`<span class="pill">private</span> `)
	}
	if origin != nil && origin.Label != "" {
		labels.Name = "" // Application has it in full
	}
	for _, key := range slices.Sorted(maps.Keys(labels.Tags)) {
		w.Put(`<span class="tag">?: ?</span> `, key, labels.Tags[key])
	}
	for _, l := range [...][2]string{{"name", labels.Name}, {"model", labels.Model}, {"provider", labels.Provider}} {
		if l[1] != "" {
			w.Put(`<span class="tag" title="?">? #?</span> `, l[1], l[0], units.Clip(strings.TrimPrefix(l[1], "sha256:"), 6))
		}
	}
}

func (r *report) title() string {
	_, word := Outcome(&r.run.Summary)
	if n := r.blame.cause; n != nil && n.group.turn > 0 {
		return fmt.Sprintf("%s on turn %d", word, n.group.turn)
	}
	return word
}

func (r *report) header() {
	run := r.run
	class, _ := Outcome(&run.Summary)
	r.Put(`<header><h1 class="?">?</h1><p class="dim">`, class, r.title())
	if name := Application(&run.Summary, run.Origin); name != "" {
		r.Put(`<b>?</b>`, name)
	}
	if run.Origin != nil && run.Origin.Entry != "" {
		r.Put(`<code>?</code>`, run.Origin.Entry)
	}
	r.Put(`<code>?</code>`, run.RunID)
	r.Time(run.Start)
	Labels(r.Writer, &run.Summary, run.Origin)
	if run.Unstarted() {
		r.Put(`</p></header>`)
		return
	}
	count := func(kind string) string { return units.Number(r.count(kind)) }
	r.Put(`</p><dl class="figures">`)
	r.figure("Duration", units.Duration(run.Duration()), "")
	r.figure("Model calls", count(reply), "")
	r.figure("Programs", units.Number(r.programs()), "")
	r.figure("Tool calls", count(tool), "")
	if t := run.Tokens; t.Input+t.Output > 0 {
		cached := ""
		if t.CacheRead > 0 {
			cached = units.Number(t.CacheRead) + " cached"
		}
		r.figure("Tokens in", units.Number(t.Input), cached)
		r.figure("Tokens out", units.Number(t.Output), "")
	}
	if cost := run.Tokens.TotalCost; cost != nil {
		r.figure("Cost", fmt.Sprintf("%.4g", *cost), "as the vendor states it")
	}
	r.Put(`</dl></header>`)
}

func (r *report) figure(name, value, aside string) {
	r.Put(`<div><dt>?</dt><dd>?<small>?</small></dd></div>`, name, value, aside)
}

// count returns how many nodes have a kind or a tone.
func (r *report) count(class string) (n int) {
	for _, node := range r.nodes {
		if node.kind == class || node.tone == class {
			n++
		}
	}
	return n
}

func (r *report) programs() (n int) {
	for _, s := range r.run.Steps {
		if s.Entry > 0 {
			n++
		}
	}
	return n
}

// lostSteps reports whether the trace dropped events, and there are no records to stand in for them.
func (r *report) lostSteps() bool { return len(r.run.Dropped) > 0 && r.run.Files.Inspection == "" }

// notices says what the record lacks.
func (r *report) notices() {
	notice := func(applies bool, text string) {
		if applies {
			r.Put(`<p class="card notice">?</p>`, text)
		}
	}
	run, dropped := r.run, 0
	for _, n := range run.Dropped {
		dropped += n
	}
	notice(run.Files.Inspection == "", "This page was made from a trace alone, which holds no prompts, programs, values or messages. Run with --debug to keep them.")
	notice(r.lostSteps(), fmt.Sprintf("The trace was full and dropped %s, so some later steps are missing.", units.Count(dropped, "event")))
	notice(run.ExtrasStopped, "The inspection file was nearly full, so later steps lack their outcomes and wire bodies. Run with --debug to keep them.")
	notice(run.Overflowed(), "The inspection file is cut: it had no room for some arguments, answers or programs, or for the result.")
	notice(run.Skimmed, "The record is large, so this page leaves out steps and payloads from the middle of the run. For all of them, run: ptc report "+run.Name())
	notice(dropped > 0 && !r.lostSteps(), fmt.Sprintf("The trace dropped %s. Steps that have no payloads may be missing.", units.Count(dropped, "event")))
	notice(run.Torn, "A file ends in the middle of a line, which was left out.")
	notice(!r.run.Paused() && r.anyProgram(saved.Paused),
		"A program that paused is listed again, with its earlier calls, when it goes on. The counts include both, but each call was sent only once.")
}

func (r *report) controls() {
	r.Put(`<div class="controls scripted" role="search"><input id="search" type="search" placeholder="Search the steps" aria-label="Search the steps">
<output id="count"></output>`)
	for _, class := range [...]string{request, reply, program, tool, result, note, bad} {
		if n := r.count(class); n > 0 {
			r.Put(`<button type="button" class="chip ?" value="?" aria-pressed="false">? <small>?</small></button>`, class, class, label(class), units.Number(n))
		}
	}
	r.Put(`<button type="button" id="expand">Expand all</button><button type="button" id="collapse">Collapse all</button></div>`)
}

func label(class string) string { return strings.ToUpper(class[:1]) + class[1:] }

// appendix holds what belongs to no step.
func (r *report) appendix() {
	run := r.run
	r.Put(`<section class="card" id="record"><h2>Record</h2>`)
	r.facts("trace", run.Files.Trace, "inspection", run.Files.Inspection)
	if o := run.Origin; o != nil {
		r.facts("manifest", o.Manifest, "host document", o.Host, "override", o.Override, "ptc", o.Version)
	}
	if len(run.Components) > 0 {
		r.more(units.Count(len(run.Components), "component"), func() {
			for _, c := range run.Components {
				r.more(c.ID+", in "+placeName(c.Mission), func() { r.lisp(htmlpage.Code{Source: c.Source}, r.share) })
			}
		})
	}
	if len(run.Events) > 0 {
		r.more(units.Count(len(run.Events), "trace event"), func() {
			var lines strings.Builder
			for i := range run.Events {
				lines.Write(run.Events[i].Line)
				lines.WriteByte('\n')
			}
			r.text(lines.String(), mostBytes)
		})
	}
	r.Put(`</section>`)
}

func placeName(mission string) string {
	if mission == "" {
		return "the workflow"
	}
	return "mission " + mission
}
