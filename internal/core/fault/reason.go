package fault

// A Reason is the stable name of a kind of failure.
type Reason string

// Faults found before anything runs.
const (
	ParseError            Reason = "parse_error"
	DuplicateKey          Reason = "duplicate_key"
	InvalidPlaceholder    Reason = "invalid_placeholder"
	InvalidForm           Reason = "invalid_form"
	InvalidArity          Reason = "invalid_arity"
	InvalidCondForm       Reason = "invalid_cond_form"
	InvalidThreadForm     Reason = "invalid_thread_form"
	UnsupportedPattern    Reason = "unsupported_pattern"
	UnboundVar            Reason = "unbound_var"
	UnknownTool           Reason = "unknown_tool"
	UnsupportedMethod     Reason = "unsupported_method"
	UnsupportedJavaMember Reason = "unsupported_java_member"
	JavaArityError        Reason = "java_arity_error"
	InvalidData           Reason = "invalid_data"
)

// Faults that only the checker reports, since a run would go on past them.
const (
	UnknownKey Reason = "unknown_key"
	NeverEqual Reason = "never_equal"
)

// Faults of a running program.
const (
	TypeError        Reason = "type_error"
	NotCallable      Reason = "not_callable"
	DestructureError Reason = "destructure_error"
	ArityError       Reason = "arity_error"
	ArityMismatch    Reason = "arity_mismatch"
	ArithmeticError  Reason = "arithmetic_error"
	JavaTypeError    Reason = "java_type_error"
	JavaDomainError  Reason = "java_domain_error"
	InvalidToolArgs  Reason = "invalid_tool_args"
	ToolError        Reason = "tool_error"
	PmapError        Reason = "pmap_error"
	PcallsError      Reason = "pcalls_error"
	RuntimeError     Reason = "runtime_error"
	ContractError    Reason = "prelude_contract_error"
)

// Limits, and the two ways to stop that are not the program's doing.
const (
	Timeout        Reason = "timeout"
	MemoryExceeded Reason = "memory_exceeded"
	StepsExceeded  Reason = "step_limit_exceeded"
	DepthExceeded  Reason = "depth_exceeded"
	SourceTooLarge Reason = "source_too_large"
	ResultTooLarge Reason = "result_too_large"
	ToolsExceeded  Reason = "tool_call_limit_exceeded"
	Canceled       Reason = "canceled"
	Internal       Reason = "internal_error"
)

// Catchable reports whether try may handle r. A new reason is uncatchable
// until listed, so no limit can be swallowed by oversight.
func (r Reason) Catchable() bool {
	switch r {
	case TypeError, NotCallable, DestructureError, ArityError, ArityMismatch, ArithmeticError,
		JavaTypeError, JavaDomainError, InvalidToolArgs, ToolError,
		PmapError, PcallsError, RuntimeError:
		return true
	}
	return false
}

// How a run with a journal stops before its end.
const (
	Suspended Reason = "suspended"        // it waits for a decision
	Diverged  Reason = "journal_mismatch" // it does not do again what its journal holds
	NoJournal Reason = "journal_unavailable"
)

// Failed is no fault. It is how a Go caller is told that a program ended by (fail value).
const Failed Reason = "failed"
