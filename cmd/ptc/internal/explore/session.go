package explore

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/kernel"
)

// Mission is where a Session's forms are to be evaluated.
const Mission = "default"

// A Session is one use of a profile. Its quotas are those of the whole session.
type Session struct {
	*kernel.Session
	Profile Profile
	ID      string
}

// NewID returns the id for a session.
func NewID() string {
	var random [16]byte
	_, _ = rand.Read(random[:]) // it never fails
	return "run-analysis-" + hex.EncodeToString(random[:])
}

// Open starts the session id over a capture. Its own trace goes to trace, which may be nil.
func (p Profile) Open(ctx context.Context, id string, c *saved.Capture, trace io.Writer) (*Session, error) {
	bundle, err := bundle.Build(ctx, p.components()...)
	if err != nil {
		return nil, diag.From(err)
	}
	const alias = "analysis"
	l := fixedLimits()
	k, err := kernel.New(&kernel.Config{
		Limits: l, Missions: map[string]kernel.Mission{Mission: {Bundle: bundle, Providers: []string{alias}}},
		Providers: []kernel.Provider{{Provider: record.Provider{Alias: alias, Destination: "mission", Tools: p.tools(c)}}},
		Profile:   canon.Object(canon.Text("id", string(p)), canon.Text("digest", p.Digest())),
	})
	if err != nil {
		return nil, err
	}
	var options kernel.Options
	if trace != nil {
		options.Recorder = record.New(id, id, record.Sink{Trace: trace, Events: l[limits.NormalEventCount]})
	}
	return &Session{k.Open(&options, kernel.PerSession), p, id}, nil
}

// Redact takes the text out of a private session's error, for it may quote the
// evidence. Names that are not defined stay: the person typed them.
func (s *Session) Redact(e *kernel.Evaluation) (redacted bool) {
	if s.Profile != Private || e.Err == nil {
		return false
	}
	hidden := fault.New(e.Err.Reason, "the message is withheld in a private session")
	names, unbound := errors.AsType[eval.UnboundNames](e.Err)
	if unbound {
		hidden.Message = names.Error()
	}
	e.Err = hidden
	return !unbound
}

// ValueJSON returns the JSON form of what e gave or failed with, or nil if there is none.
func ValueJSON(e *kernel.Evaluation) []byte {
	const limit = 16 << 20
	if e.Err != nil {
		return nil
	}
	json, _ := codec.AppendCanonical(value.ScratchHeap(), nil, e.Value, codec.Result, limit) // nil says that it has none
	return json
}

// ResultJSON describes an evaluation of s, after Redact.
func (s *Session) ResultJSON(e *kernel.Evaluation, redacted bool) []byte {
	const maxFormatted = 65_536
	null := []byte("null")
	status, data, failure := saved.OK, ValueJSON(e), null
	available := data != nil
	if !available {
		data = null
	}
	formatted, whole := "", true
	if e.Err == nil {
		formatted, whole = kernel.Printed(e.Value, maxFormatted)
	}
	if e.Err != nil || e.Verdict == kernel.Failed {
		status, failure = saved.Failed, errorJSON(e, redacted)
	}
	return canon.Object(canon.Text("status", status), canon.Text("outcome", string(e.Verdict)), canon.Text("continuation_effect", e.Effect()),
		canon.Text("evaluation_id", e.ID), canon.Int("duration_ms", e.Duration.Milliseconds()),
		canon.Raw("value", data), canon.Bool("value_available", available),
		canon.TextOrNull("formatted", formatted), canon.Bool("formatted_truncated", !whole),
		canon.Raw("prints", canon.Strings(e.Prints)), canon.Bool("prints_truncated", len(e.Prints) > 0 && e.Prints[len(e.Prints)-1] == eval.DroppedLine),
		canon.Raw("usage", s.UsageJSON()), canon.Raw("error", failure))
}

func errorJSON(e *kernel.Evaluation, redacted bool) []byte {
	kind, message := "explicit_failure", "the form called fail"
	if e.Err != nil {
		kind, message = string(e.Err.Reason), e.Err.Text()
	}
	retryable, _ := e.Retryable()
	return canon.Object(canon.Text("kind", kind), canon.TextOrNull("reason", e.Reason), canon.Text("message", message),
		canon.Bool("message_redacted", redacted), canon.Bool("retryable", retryable),
		canon.Bool("capability_activity", e.Called), canon.Bool("capability_failure", e.CapabilityFailure))
}

// UsageJSON says how much of each quota is used, and how much is left.
func (s *Session) UsageJSON() []byte {
	u, l := s.Usage(), fixedLimits()
	quota := func(key string, limit limits.Limit, used int) canon.Member {
		return canon.Raw(key, canon.Object(canon.Int("limit", l[limit]), canon.Int("used", used), canon.Int("remaining", l.Int(limit)-used)))
	}
	var byName []canon.Member
	calls := 0
	for _, name := range s.Profile.toolNames() {
		byName, calls = append(byName, quota(name, limits.MissionCapabilityCallsPerName, u.MissionCalls[name])), calls+u.MissionCalls[name]
	}
	return canon.Object(canon.Int("remaining_ms", u.Remaining.Milliseconds()), canon.Raw("continuation", u.Memory.JSON()),
		quota("evaluations", limits.SubordinateEvaluations, u.TotalEvaluations()), quota("mission_calls", limits.MissionCapabilityCalls, calls),
		quota("source_checks", limits.SubordinateSourceChecks, u.SourceChecks), canon.Raw("capability_calls", canon.Object(byName...)))
}
