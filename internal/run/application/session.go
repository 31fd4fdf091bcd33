package application

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/safefile"
	"github.com/ptc/ptc/internal/version"
)

// Blank returns an application with no components, input or providers, under the default limits.
func Blank() (_ *App, err error) {
	a := &App{Manifest: new(manifest.Manifest), Input: value.EmptyMap, lock: make(chan struct{}, 1)}
	a.config.Limits = limits.Defaults()
	a.origin = func() record.Origin { return record.Origin{Version: version.Number, Limits: a.config.Limits.ByKey()} }
	a.Plan, err = a.Host.Select(manifest.Request{Limits: a.config.Limits})
	return a, err
}

// Open starts the providers, and a session that gives each form the limits of a whole run.
// Call end in place of the session's Close: if trace is not empty, it also adds the trace to that file.
func (a *App) Open(ctx context.Context, ref, trace string) (s *kernel.Session, end func(reason string) error, err error) {
	var file *artifact
	var sinks []record.Sink // more can be attached later
	if trace != "" {
		if file, err = a.reserveSessionTrace(trace); err != nil {
			return nil, nil, err
		}
		sinks = append(sinks, a.Sink(file.writer(), nil))
	}
	k, err := a.Kernel(ctx)
	if err != nil {
		return nil, nil, err
	}
	s = k.Open(&kernel.Options{Input: a.Input, Recorder: a.Recorder(ref, sinks...)}, kernel.PerEvaluation)
	return s, func(reason string) error { return cmp.Or(s.Close(reason), file.append()) }, nil
}

// reserveSessionTrace checks a file that is new, or holds the traces of earlier sessions.
func (a *App) reserveSessionTrace(path string) (*artifact, error) {
	p := &artifact{kind: traceKind, mode: safefile.Shared}
	if a.Private() {
		p.mode = safefile.OwnerOnly
	}
	// Readers tell a file's class by its name.
	if a.Private() != strings.HasSuffix(path, ".private.jsonl") || strings.HasSuffix(path, InspectionSuffix) {
		return nil, diag.New(diag.InvalidTraceDestination, "%s: only a private trace's name ends in .private.jsonl, and it must; none ends in %s", path, InspectionSuffix)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, traceKind.refuse(jsondoc.FileError(path, err))
	}
	to, earlier, err := safefile.CheckAppend(path, p.mode)
	p.to = to
	switch {
	case err != nil:
		return nil, traceKind.refuse(err)
	case len(earlier) == 0:
	case !bytes.HasPrefix(earlier, []byte(`{"data":`)) || !bytes.HasSuffix(earlier, []byte(`"type":"run-stopped"}`+"\n")):
		return nil, diag.New(diag.DestinationExists, "%s holds something other than whole traces", path)
	case a.Manifest.RunID != "":
		return nil, diag.New(diag.DestinationExists, "%s has a trace, and events.run_id would give the next one its name", path)
	}
	return p, nil
}

// append adds a session's trace to its file, if one is wanted.
func (p *artifact) append() error {
	if p == nil {
		return nil
	}
	if err := p.to.Append(p.data.Bytes(), p.mode); err != nil {
		return diag.New(diag.TracePublicationFailed, "%v", err)
	}
	return nil
}
