package provider

import "fmt"

// A StartError is a provider's failure to start, in the terms of the
// diagnostic catalog. The caller adds the alias.
type StartError struct {
	Code Code
	// Detail tells a person what went wrong. It holds no credential or
	// endpoint, but may name a file, a command or an upstream tool, so it
	// belongs on stderr and in no envelope or trace.
	Detail string
	// Stderr is the end of what a server process printed, made safe for a
	// terminal and with its credentials removed. Do not show it in a private run.
	Stderr string
}

// Fail returns a *StartError whose Detail is formatted as by fmt.Sprintf.
func Fail(code Code, format string, args ...any) error {
	return &StartError{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (e *StartError) Error() string {
	return string(e.Code) + ": " + e.Detail
}

// A Code is one of the catalog's codes for provider start-up. All exit with 4.
type Code string

// The codes, by phase.
const (
	EnvironmentUnavailable Code = "environment_unavailable"
	AdapterUnavailable     Code = "adapter_unavailable"

	CredentialUnavailable     Code = "credential_unavailable" //nolint:gosec // a code, not a credential
	AuthenticationRejected    Code = "authentication_rejected"
	AuthorizationRequired     Code = "authorization_required"
	AuthorizationRejected     Code = "authorization_rejected"
	AuthorizationUnavailable  Code = "authorization_unavailable"
	ConnectivityRejected      Code = "connectivity_rejected"
	ConnectivityProtocolError Code = "connectivity_protocol_error"
	ConnectivityTimeout       Code = "connectivity_timeout"
	ConnectivityUnavailable   Code = "connectivity_unavailable"
	ConnectivityRateLimited   Code = "connectivity_rate_limited"

	ProviderUnavailable   Code = "provider_unavailable"
	ProviderProtocolError Code = "provider_protocol_error"
)
