package provider

import (
	"fmt"

	"github.com/ptc/ptc/internal/outcome/diag"
)

// A StartError is a provider's failure to start, in the terms of the
// diagnostic catalog. The caller adds the alias.
type StartError struct {
	Code diag.Code // of phase local_preflight, active_preflight or provider_acquisition
	// Detail tells a person what went wrong. It holds no credential or
	// endpoint, but may name a file, a command or an upstream tool, so it
	// belongs on stderr and in no envelope or trace.
	Detail string
	// Said is the other side's own account, without its credentials: the end of a
	// process's stderr, or a model's refusal of the probe. Do not show it in a private run.
	Said string
}

// Fail returns a *StartError whose Detail is formatted as by fmt.Sprintf.
func Fail(code diag.Code, format string, args ...any) error {
	return &StartError{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (e *StartError) Error() string {
	return string(e.Code) + ": " + e.Detail
}
