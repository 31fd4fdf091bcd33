package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/ptc/ptc/internal/diag"
	"github.com/ptc/ptc/internal/document"
	"github.com/ptc/ptc/internal/host"
	"github.com/ptc/ptc/internal/kernel"
	"github.com/ptc/ptc/internal/limits"
	"github.com/ptc/ptc/internal/manifest"
	"github.com/ptc/ptc/internal/value"
)

// Blank returns an application with no components, input or providers, under the default limits.
func Blank() (_ *App, err error) {
	a := &App{Manifest: new(manifest.Manifest), Input: value.EmptyMap, lock: make(chan struct{}, 1)}
	a.config.Limits = limits.Defaults()
	a.Plan, err = a.Host.Select(host.Request{Limits: a.config.Limits})
	return a, err
}

// A Session evaluates forms in an application, each under the limits of a whole run.
type Session struct {
	*kernel.Session
	trace *pending
}

// Open starts the providers and a session. If trace is not empty, Close writes the trace to that file.
func (a *App) Open(ctx context.Context, ref, trace string) (_ *Session, err error) {
	s, options := new(Session), kernel.Options{Input: a.Input}
	if trace != "" {
		if err := os.MkdirAll(filepath.Dir(trace), 0o700); err != nil {
			return nil, traceKind.refuse(document.FileError(trace, err))
		}
		if s.trace, err = traceKind.reserve(trace, a.Private()); err != nil {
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

// Close ends the session as kernel.Session.Close does, and publishes its trace.
func (s *Session) Close(reason string) error {
	err := s.Session.Close(reason)
	if s.trace != nil {
		if failed := s.trace.to.Write(s.trace.data.Bytes(), s.trace.mode); failed != nil {
			return cmp.Or[error](err, diag.New(diag.TracePublicationFailed, "%v", failed))
		}
	}
	return err
}
