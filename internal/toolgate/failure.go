package toolgate

import (
	"errors"
	"strings"

	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/provider"
)

// A Kind is a class of failed calls.
type Kind string

// The kinds.
const (
	ProtocolError  Kind = "protocol_error" // the arguments were refused
	LimitExceeded  Kind = "limit_exceeded" // a quota is spent
	ProviderError  Kind = "provider_error" // the tool failed; the reason is a provider.Reason
	Timeout        Kind = "timeout"
	ResultExceeded Kind = "result_exceeded"
	InvalidResult  Kind = "invalid_result"
)

// The reasons for which the gate refuses a call.
const (
	InvalidArguments   = "invalid_arguments"
	AmbiguousArguments = "ambiguous_arguments"
	ArgumentExceeded   = "argument_exceeded"
	CapabilityQuota    = "capability_quota"
)

const maxDetails = 1024 // characters

// A Failure is a call that gave no value. The evaluation can go on.
type Failure struct {
	Kind          Kind
	Reason        string
	Retryable     bool
	Indeterminate bool                 // it may have changed something before it failed
	Details       string               // the tool's own words
	Violations    []contract.Violation // of the input schema
	Spent         *Spent               // the quota, if it has a name

	// Cause is the tool's own error, an *eval.Panic, or what the codec or the output schema said. It may be nil.
	Cause error

	notSent bool
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Reason }

func (f *Failure) Unwrap() error { return f.Cause }

// Refused reports whether the call was stopped at the gate, and so reached no tool.
func (f *Failure) Refused() bool { return f.Kind == ProtocolError || f.Kind == LimitExceeded }

// Declined reports whether a person refused the call.
func (f *Failure) Declined() bool { return f.Reason == string(provider.Declined) }

// after marks the failure of a call that may have been sent, and is not safe to repeat.
func (f *Failure) after(effect provider.Effect) {
	if effect != provider.Read && !f.notSent {
		f.Retryable, f.Indeterminate = false, true
	}
}

// failureOf classifies a tool's error. ended says whether the call's context had.
func failureOf(err error, ended bool) *Failure {
	if errors.Is(err, ErrOversized) {
		return &Failure{Kind: ResultExceeded, Reason: "provider_result_limit"}
	}
	if crash, ok := err.(*eval.Panic); ok { //nolint:errorlint // one that a tool has wrapped is of another evaluation
		return &Failure{Kind: ProviderError, Reason: string(provider.Exception), Cause: crash}
	}
	f := &Failure{Kind: ProviderError, Reason: string(provider.DomainError), Cause: err}
	if e, ok := errors.AsType[*provider.Error](err); ok {
		f.Reason, f.Details, f.Retryable, f.notSent = string(e.Reason), e.Details, e.Retryable, e.NotSent
	} else if ended {
		f.Kind, f.Reason, f.Retryable = Timeout, "provider_timeout", true
	} else {
		f.Details = err.Error()
	}
	f.Details = strings.ToValidUTF8(f.Details, "\ufffd")
	count := 0
	for i := range f.Details {
		count++
		if count > maxDetails {
			f.Details = f.Details[:i]
			break
		}
	}
	return f
}
