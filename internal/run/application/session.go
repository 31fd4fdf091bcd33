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
	"github.com/ptc/ptc/internal/provider/install"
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
	a.Plan, err = a.Host.Select(install.Request{Limits: a.config.Limits})
	return a, err
}

// A Session evaluates forms in an application, each under the limits of a whole run.
type Session struct {
	*kernel.Session
	trace *pending
}

// Open starts the providers and a session. If trace is not empty, Close adds the trace to that file.
func (a *App) Open(ctx context.Context, ref, trace string) (_ *Session, err error) {
	s, options := new(Session), kernel.Options{Input: a.Input, Recorder: a.Recorder(ref)} // a sink can be attached later
	if trace != "" {
		if s.trace, err = a.reserveSessionTrace(trace); err != nil {
			return nil, err
		}
		options.Recorder = a.Recorder(ref, a.Sink(s.trace.writer(), nil))
	}
	k, err := a.Kernel(ctx)
	if err != nil {
		return nil, err
	}
	s.Session = k.Open(&options, kernel.PerEvaluation)
	return s, nil
}

// reserveSessionTrace checks a file that is new, or holds the traces of earlier sessions.
func (a *App) reserveSessionTrace(path string) (*pending, error) {
	p := &pending{kind: traceKind, mode: safefile.Shared}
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

// Close ends the session as kernel.Session.Close does, and publishes its trace.
func (s *Session) Close(reason string) error {
	err := s.Session.Close(reason)
	if s.trace != nil {
		if failed := s.trace.to.Append(s.trace.data.Bytes(), s.trace.mode); failed != nil {
			return cmp.Or[error](err, diag.New(diag.TracePublicationFailed, "%v", failed))
		}
	}
	return err
}
