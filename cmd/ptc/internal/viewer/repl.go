package viewer

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/cmd/ptc/internal/explore"
	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/run/units"
)

const (
	// This leaves room for the longest form that a session takes, with every byte escaped.
	maxRequestBytes = 256 << 10
	// A longer value is shown as a preview.
	maxShownBytes = 128 << 10
	// A session refuses forms long before this, and the refusals must not pile up.
	maxShownForms = 100
	// A folder of debug records only grows, so the viewer captures more than a profile does.
	maxCapturedFiles = 10_000
	maxCapturedBytes = 64_000_000
)

// An analyst is the viewer's one analysis session, which its first form opens.
type analyst struct {
	mu       sync.Mutex
	session  *explore.Session // nil until then
	runs     int
	private  int // files of private runs, which are not captured
	skipped  []error
	captured time.Time
	forms    []form
	entered  int
}

// A form is one that was entered, and what came of it.
type form struct {
	number int
	code   htmlpage.Code
	prints []string
	took   time.Duration

	json, printed string       // the value, as one or the other
	err           *fault.Error // else nil
}

func (a *analyst) reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.session != nil {
		_ = a.session.Close("") // it has no trace to fail
	}
	a.session, a.forms, a.entered = nil, nil, 0
}

func (a *analyst) open(ctx context.Context, traces string) error {
	capture, private, err := saved.CaptureReadable(traces, saved.Bounds{Files: maxCapturedFiles, Bytes: maxCapturedBytes})
	if err != nil {
		return err
	}
	a.captured, a.runs = time.Now(), len(capture.Runs)
	a.private, a.skipped = private, capture.Skipped
	a.session, err = explore.Public.Open(ctx, explore.NewID(), capture, nil)
	return err
}

// evaluate adds a form, after opening the session if need be.
func (a *analyst) evaluate(ctx context.Context, traces, source string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.entered++
	f := form{number: a.entered, code: htmlpage.Code{Source: source}}
	var err error
	if a.session == nil {
		err = a.open(ctx, traces)
	}
	if err != nil {
		f.err = fault.New("capture_refused", "%v", err)
	} else {
		f.settle(ctx, a.session.Eval(ctx, explore.Mission, "", source))
	}
	a.forms = append(a.forms[max(len(a.forms)+1-maxShownForms, 0):], f)
}

func (f *form) settle(ctx context.Context, e *kernel.Evaluation) {
	f.prints, f.took, f.err = e.Prints, e.Duration, e.Err
	if e.Err != nil {
		if p := e.Err.PlaceIn(f.code.Source); p.Source != nil {
			f.code.Line, f.code.Column = p.LineColumn()
		}
		// The usual hints are to raise a limit, which no manifest can do for a profile.
		if e.Verdict == kernel.LimitExceeded {
			e.Err.Hint = "start a new session"
		} else if e.Err.Reason == fault.Timeout {
			e.Err.Hint = ""
		}
		return
	}
	if e.Verdict == kernel.Failed {
		f.err = &fault.Error{Reason: "explicit_failure"}
	}
	h := value.NewHeap(ctx, meter.Limits{})
	if text, err := codec.AppendJSON(h, nil, e.Value, codec.Result, maxShownBytes); err == nil && (text[0] == '{' || text[0] == '[') {
		f.json = string(text)
	} else if f.printed, err = codec.Printed(h, e.Value, maxShownBytes); err != nil {
		f.printed, _ = codec.Preview(value.NewHeap(ctx, meter.Limits{}), e.Value) // it bounds itself
	}
}

func (v *Viewer) evaluate(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	if err := r.ParseForm(); err != nil {
		if _, long := errors.AsType[*http.MaxBytesError](err); long {
			err = errors.New("it is too long")
		}
		v.fail(w, "The form was not evaluated", err)
		return
	}
	if source := strings.ReplaceAll(r.PostFormValue("source"), "\r\n", "\n"); strings.TrimSpace(source) != "" {
		v.analyst.evaluate(r.Context(), v.config.Traces, source)
	}
	http.Redirect(w, r, v.address("/repl")+"#source", http.StatusSeeOther) // so that a reload evaluates nothing
}

func (v *Viewer) reset(w http.ResponseWriter, r *http.Request) {
	v.analyst.reset()
	http.Redirect(w, r, v.address("/repl"), http.StatusSeeOther)
}

func (v *Viewer) repl(w http.ResponseWriter, _ *http.Request) {
	send(w, http.StatusOK, v.document("/repl", "Analysis", func(w *htmlpage.Writer) {
		a := &v.analyst
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.session == nil {
			w.Put(`<p class="dim">The first form captures the traces in <code>?</code>. They hold no payloads.</p>`, v.config.Traces)
		} else {
			w.Put(`<p class="dim">? of <code>?</code>, captured `, units.Count(a.runs, "run"), v.config.Traces)
			w.Time(a.captured)
			if a.private > 0 {
				w.Put(`, without ?`, units.Count(a.private, "private run"))
			}
			w.Put(`. A new session sees later runs.</p>`)
			writeSkipped(w, "The answers leave out "+units.Count(len(a.skipped), "file")+" that could not be used", a.skipped)
		}
		for i := range a.forms {
			a.forms[i].write(w)
		}
		w.Put(`<form class="form" method="post" action="?">
<textarea id="source" name="source" aria-label="A form to evaluate" placeholder="(analysis/runs {})" spellcheck="false" autocapitalize="off" required></textarea>
<p class="actions"><button class="primary">Evaluate</button>
<span class="dim"><span class="scripted"><kbd>Enter</kbd> evaluate &ensp; <kbd>Shift-Enter</kbd> new line &ensp; <kbd>↑</kbd> recall</span></span>
<button id="reset" formaction="?" formnovalidate>New session</button></p></form>`, v.address("/repl"), v.address("/repl/reset"))
		examples(w)
	}))
}

func (f *form) write(w *htmlpage.Writer) {
	source, _ := json.Marshal(f.code.Source) // the listing spells out control characters, and so cannot be recalled
	w.Put(`<section class="card form" id="form-?" data-source="?"><h2>Form ? <span>?</span></h2>`,
		strconv.Itoa(f.number), string(source), strconv.Itoa(f.number), units.Duration(f.took))
	w.Lisp(f.code)
	if len(f.prints) > 0 {
		w.Put("<pre class=\"dim\">\n?</pre>", strings.Join(f.prints, "\n"))
	}
	if f.err != nil {
		w.Put(`<p class="error"><code>?</code> ?</p>`, string(f.err.Reason), f.err.Text())
		if hint := f.err.Advice(); hint != "" {
			w.Put(`<p class="hint"><b>Hint</b> ?</p>`, hint)
		}
	}
	if f.json != "" {
		w.JSON(f.json, maxShownBytes)
	} else if f.printed != "" {
		w.Lisp(htmlpage.Code{Source: f.printed})
	}
	w.Put(`</section>`)
}

// allRuns begins a form that threads every run. One call of analysis/runs gives only a page of them.
const allRuns = `(->> (get (cap/collect-pages #(analysis/runs (cap/with-cursor {"limit" 1000} %)) 256) "items")` + "\n     "

func examples(w *htmlpage.Writer) {
	w.Put(`<section class="card examples"><h2>Things to ask</h2>`)
	for _, example := range [...][2]string{
		{"Outcomes", allRuns + `(map #(or (get % "status") "unfinished")) frequencies)`},
		{"Why runs failed", allRuns + `(keep #(get % "terminal_reason")) frequencies)`},
		{"The slowest runs", allRuns + `(filter #(get % "duration_ms")) (sort-by #(get % "duration_ms") >) (take 3) (map #(select-keys % ["run_id" "duration_ms"])))`},
		{"The latest failure", `(if-let [id (get-in (analysis/runs {"status" "error" "limit" 1}) ["items" 0 "run_id"])] (analysis/failure id {}) "No run has failed.")`},
	} {
		w.Put(`<span class="dim">?</span><button type="button">?</button>`, example[0], example[1])
	}
	w.Put(`</section>`)
}
