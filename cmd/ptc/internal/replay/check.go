package replay

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/query"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/version"
	"github.com/ptc/ptc/internal/wording"
)

// Options say where an application is, and what to change in it. Both may be empty.
type Options struct {
	Manifest string // if it is no longer where the record says
	Override string // a descriptor, in the place of any that the run had
}

// Check runs the application of a record again, and compares. It reads no host
// document or credential, starts no provider, and writes nothing.
func Check(ctx context.Context, run *saved.Run, o Options) (*Report, error) {
	if flaw := Flaw(run); flaw != nil {
		return nil, flaw
	}
	restated, now, book, err := restate(ctx, run, o.Manifest)
	if err == nil && o.Override != "" {
		now, err = play(ctx, newScript(restated), new(wording.Book), o)
	}
	if err != nil {
		return nil, err
	}
	return compare(restated, now, book.Shown), nil
}

// restate replays the unchanged application. It returns run in this release's words, and the replay's record and book.
func restate(ctx context.Context, run *saved.Run, manifest string) (restated, replayed *saved.Run, book *wording.Book, err error) {
	s := lenientScript(run)
	if replayed, err = play(ctx, s, s.like.book, Options{Manifest: manifest}); err != nil {
		return nil, nil, nil, err
	}
	return s.like.restate(run, replayed), replayed, s.like.book, nil
}

// play runs the application on a script, and returns the record of that.
func play(ctx context.Context, s *script, book *wording.Book, o Options) (*saved.Run, error) {
	run := s.run
	if run.Origin.Label == "ptc mcp" && run.Origin.Manifest == "" {
		return nil, diag.New(diag.RecordUnavailable, "the record is of ptc mcp with no manifest, so there is no application to run again").WithHint("read it with ptc report")
	}
	k, input, err := rebuild(ctx, run, o)
	if err != nil {
		diag.From(err).Private = run.Private && diag.From(err).Code != diag.ApplicationChanged
		return nil, err
	}
	book.LeaveUnchecked(ranAsWritten(run)...)
	var lines bytes.Buffer
	options := &kernel.Options{Input: input, Script: s, Wording: book, Recorder: record.New("replay", "replay", record.Sink{Inspection: &lines})}
	if run.EntryCall() != nil {
		running, cancel := s.begin(ctx)
		k.Run(running, options)
		cancel()
	} else {
		session := k.Open(options, kernel.PerEvaluation)
		if err := giveReads(ctx, run, session); err != nil {
			return nil, err
		}
		s.submit(ctx, session, forms(run))
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	again, err := saved.Parse(lines.Bytes())
	if err != nil {
		return nil, diag.From(err)
	}
	return again, nil
}

// ranAsWritten returns the programs that are known to have met no checker: the first release's, and any that kept its fence.
func ranAsWritten(run *saved.Run) (sources []string) {
	for _, s := range run.Steps {
		if e := s.Evaluation; e != nil && (ofFirstRelease(run) || syntax.Unfenced(e.Source) != e.Source) {
			sources = append(sources, e.Source)
		}
	}
	return sources
}

func ofFirstRelease(run *saved.Run) bool {
	return run.Origin != nil && run.Origin.Version == version.First
}

// giveReads gives a session the namespace entry, if the recorded one had it. Its tools too answer from the record.
func giveReads(ctx context.Context, run *saved.Run, session *kernel.Session) error {
	if !run.Attached {
		return nil
	}
	library, err := bundle.Build(ctx, query.EntryComponent())
	if err != nil {
		return diag.From(err)
	}
	return session.Record(record.Sink{}, library, query.EntryTools(func(string) (*saved.Run, error) { return run, nil }))
}

// submit evaluates forms in turn, and returns the first whose verdict is not the recorded one, or nil.
func (s *script) submit(ctx context.Context, session *kernel.Session, forms []*saved.Step) *saved.Step {
	for _, form := range forms {
		running, cancel := s.begin(ctx)
		e := session.Eval(running, form.Mission, fmt.Sprint("entry ", form.Entry), form.Evaluation.Source)
		cancel()
		if string(e.Verdict) != form.Evaluation.Outcome || e.Err != nil && e.Err.Reason == notRecorded {
			return form
		}
	}
	return nil
}

// rebuild returns the kernel and the input of a run, with the change that o asks for.
func rebuild(ctx context.Context, run *saved.Run, o Options) (*kernel.Kernel, value.Value, error) {
	enforced := limits.Defaults()
	for l := range limits.All() {
		n, known := run.Origin.Limits[l.String()]
		if !known && run.Origin.Version != version.Number {
			continue // the limit is newer than the record
		}
		low, high := l.Range()
		enforced[l] = n
		if n < low || n > high {
			return nil, value.Nil, diag.New(diag.RecordVersionDiffers, "the record has no usable %s", l)
		}
	}
	path := cmp.Or(o.Manifest, run.Origin.Manifest)
	app, err := application.Unhosted(ctx, path, overrideOf(run.Origin, path), enforced)
	if err = unchanged(run, app, err); err == nil && o.Override != "" {
		app, err = application.Unhosted(ctx, path, o.Override, enforced)
	}
	if err != nil {
		return nil, value.Nil, err
	}
	input, err := Input(ctx, run, app)
	if err != nil {
		return nil, value.Nil, err
	}
	var absent []kernel.Provider
	for _, p := range run.Providers {
		p.Tools = slices.Clone(p.Tools)
		for i := range p.Tools {
			p.Tools[i].Respelled = respelled(run, &p.Tools[i])
		}
		absent = append(absent, kernel.Provider{Provider: p})
	}
	k, err := app.KernelWith(absent, onlyMission(run))
	return k, input, err
}

// onlyMission returns the mission of a session that had no workflow, or "".
func onlyMission(run *saved.Run) string {
	if all := forms(run); len(all) > 0 && !slices.ContainsFunc(run.Components, func(c saved.Component) bool { return c.Mission == "" }) {
		return all[0].Mission
	}
	return ""
}

// respelled reports whether a recorded tool's keys were matched to its schema. The first release did not say, and respelled them all.
func respelled(run *saved.Run, tool *provider.Capability) bool {
	return tool.Respelled || ofFirstRelease(run)
}

// overrideOf returns the path of the descriptor that a run had, or "". One that is gone is taken to have moved with the manifest.
func overrideOf(was *record.Origin, manifest string) string {
	beside, err := filepath.Rel(filepath.Dir(was.Manifest), was.Override)
	if _, gone := os.Stat(was.Override); gone == nil || err != nil || was.Override == "" {
		return was.Override
	}
	return filepath.Join(filepath.Dir(manifest), beside)
}

// Input returns the input that run had, for a new run of app.
func Input(ctx context.Context, run *saved.Run, app *application.App) (value.Value, error) {
	if run.Input.Kind() != '{' {
		return value.Nil, nil
	}
	return app.Manifest.ParseInput(ctx, "the recorded input", run.Input)
}

// unchanged fails unless app, which loading gave with the error loading, is the application that run ran.
func unchanged(run *saved.Run, app *application.App, loading error) error {
	const hint = "restore it, or name a copy with --manifest; to try a change, materialize it as an override"
	if loading != nil {
		d := diag.From(loading)
		if d.Code == diag.RunCanceled {
			return d
		}
		d.Private = run.Private
		return diag.New(diag.ApplicationChanged, "it no longer loads: %s", strings.TrimSpace(d.Error()+"\n"+d.Explain(false))).WithHint(hint)
	}
	m, digest := app.Manifest, app.ContentDigest()
	if digest != run.Origin.ContentDigest && digest != "" {
		m = withLibrariesOf(run, *m)
		digest = m.ContentDigest(app.Override())
	}
	if digest == run.Origin.ContentDigest && (run.Origin.Manifest != "" || run.Components == nil) {
		return nil
	}
	var edited []string
	for _, was := range run.Components {
		for _, e := range m.Environments() {
			if e.Name == was.Mission && slices.ContainsFunc(e.Components, func(c bundle.Component) bool { return c.ID == was.ID && c.Source != was.Source }) {
				edited = append(edited, was.ID)
			}
		}
	}
	slices.Sort(edited)
	if edited != nil {
		return diag.New(diag.ApplicationChanged, "these components have other source: %s", strings.Join(slices.Compact(edited), ", ")).WithHint(hint)
	}
	return diag.New(diag.ApplicationChanged, "the manifest, a contract or the override is not as it was").WithHint(hint)
}

// withLibrariesOf returns a copy of m whose shipped libraries have the source that they had in run.
// They belong to a release, so a later one's edits to them are no change of the application.
func withLibrariesOf(run *saved.Run, m manifest.Manifest) *manifest.Manifest {
	m.Missions = slices.Clone(m.Missions)
	for _, e := range m.Environments() {
		e.Components = slices.Clone(e.Components)
		for i, c := range e.Components {
			at := slices.IndexFunc(run.Components, func(was saved.Component) bool { return was.Mission == e.Name && was.ID == c.ID })
			if at >= 0 && c.Shipped() {
				e.Components[i].Source = run.Components[at].Source
			}
		}
	}
	return &m
}

// Resume opens a session of app in the state that the first n forms of a recorded
// one left. They are evaluated again on the recorded answers, so no tool is called
// twice, and recorder is told of them too. Later forms use app's providers.
func Resume(ctx context.Context, run *saved.Run, n int, app *application.App, recorder *record.Recorder) (*kernel.Session, error) {
	if flaw := flawSoFar(run); flaw != nil {
		return nil, flaw
	}
	all := forms(run)
	switch {
	case run.EntryCall() != nil:
		return nil, diag.New(diag.InvalidArguments, "%s is a run of the workflow, and only a session can be continued", run.RunID)
	case n < 0 || n > len(all):
		return nil, diag.New(diag.InvalidArguments, "the session has %d forms, so from 0 to %[1]d can be kept", len(all))
	case !answered(all[:n]):
		return nil, incomplete("the record ends before form %d does", n)
	}
	if err := unchanged(run, app, nil); err != nil {
		return nil, err
	}
	input, err := Input(ctx, run, app)
	if err != nil {
		return nil, err
	}
	k, err := app.Kernel(ctx)
	if err != nil {
		return nil, err
	}
	s := lenientScript(run)
	session := k.Open(&kernel.Options{Input: input, Script: s, Wording: s.like.book, Recorder: recorder}, kernel.PerEvaluation)
	if err := giveReads(ctx, run, session); err != nil {
		return nil, cmp.Or(err, session.Close("replay_differs"))
	}
	if form := s.submit(ctx, session, all[:n]); form != nil {
		_ = session.Close("replay_differs") // the next error says more
		return nil, cmp.Or[error](ctx.Err(), diag.New(diag.ApplicationChanged, "%s does not end as it did", title(form)))
	}
	session.DropScript()
	return session, nil
}

// Forms returns how many forms were submitted to a recorded session.
func Forms(run *saved.Run) int { return len(forms(run)) }
