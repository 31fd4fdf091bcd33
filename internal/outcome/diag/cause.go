package diag

// A Cause is finer than a Code, whose phase and exit status it leaves alone. Each is a code of PtcRunner's later releases.
type Cause string

// The causes of execution/workflow_failed.
const (
	TurnLimitExceeded       Cause = "turn_limit_exceeded"
	TranscriptLimitExceeded Cause = "runtime_limit_exceeded"
	CapabilityQuotaExceeded Cause = "capability_quota_exceeded"
	ModelOutputTruncated    Cause = "model_output_truncated"
	InvalidAgentConfig      Cause = "invalid_agent_config"
	ReplayFixtureMissing    Cause = "replay_fixture_missing"
	LLMAuthenticationFailed Cause = "llm_authentication_failed"
	LLMAccessDenied         Cause = "llm_access_denied"
	LLMPaymentRequired      Cause = "llm_payment_required"
	LLMRateLimited          Cause = "llm_rate_limited"
	LLMModelNotFound        Cause = "llm_model_not_found"
	LLMRequestInvalid       Cause = "llm_request_invalid"
	LLMTimeout              Cause = "llm_timeout"
	LLMProviderUnavailable  Cause = "llm_provider_unavailable"
	LLMProviderFailed       Cause = "llm_provider_failed"
)

// The causes of failures before the run.
const (
	CommandNotFound     Cause = "command_not_found"
	ProviderToolMissing Cause = "provider_tool_missing"
)

// Because sets Cause.
func (d *Diagnostic) Because(cause Cause) *Diagnostic {
	d.Cause = cause
	return d
}
