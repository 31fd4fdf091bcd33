package provider

import (
	"bytes"
	"sync/atomic"
)

// A Screen redacts one provider's answers, and keeps the redacted text from being written back.
// Otherwise a program that edits a file which holds a key would destroy the key.
type Screen struct{ hasRedacted atomic.Bool }

// Redact is RedactJSON, for an answer.
func (s *Screen) Redact(answer []byte, secrets ...string) []byte {
	safe := RedactJSON(answer, secrets...)
	if !bytes.Equal(safe, answer) {
		s.hasRedacted.Store(true)
	}
	return safe
}

// Recall is Redact for an answer that an earlier process has redacted.
func (s *Screen) Recall(answer []byte) {
	if bytes.Contains(answer, []byte(redacted)) {
		s.hasRedacted.Store(true)
	}
}

// Admit refuses a write whose arguments may have a secret's stand-in in the secret's place.
func (s *Screen) Admit(effect Effect, args []byte) error {
	if effect == Read || !s.hasRedacted.Load() || !bytes.Contains(args, []byte(redacted)) {
		return nil
	}
	const why = "nothing was written: " + redacted + " stands for a secret in an earlier answer, and would replace it; change only the other parts"
	return &Error{Reason: InvalidRequest, Details: why, NotSent: true}
}
