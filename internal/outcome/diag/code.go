package diag

import "github.com/ptc/ptc/internal/bundle"

// A Code is the stable name of a diagnostic. No two phases share one.
type Code string

// The codes, in the order of the catalog.
const (
	InvalidCommand       Code = "invalid_command"
	InvalidArguments     Code = "invalid_arguments"
	ConflictingArguments Code = "conflicting_arguments"

	ProjectSchemaInvalid Code = "project_schema_invalid"

	HostUnavailable             Code = "host_unavailable"
	HostInvalid                 Code = "host_invalid"
	ServersInvalid              Code = "servers_invalid"
	HostSchemaInvalid           Code = "host_schema_invalid"
	InstalledLimitInvalid       Code = "installed_limit_invalid"
	InstallationRevisionMissing Code = "installation_revision_missing"

	ApplicationUnavailable  Code = "application_unavailable"
	ApplicationNotFound     Code = "application_not_found"
	InvalidJSON             Code = "invalid_json"
	DuplicateProperty       Code = "duplicate_property"
	SchemaViolation         Code = "schema_violation"
	InstalledLimitExceeded  Code = "installed_limit_exceeded"
	RequiredPropertyMissing Code = "required_property_missing"
	ReferenceMissing        Code = "reference_missing"
	DocumentLimitExceeded   Code = "document_limit_exceeded"
	ContractInvalid         Code = "contract_invalid"
	InputInvalid            Code = "input_invalid"
	InputContractFailed     Code = "input_contract_failed"
	OverrideInvalid         Code = Code(bundle.OverrideInvalid)
	EventIdentityConflict   Code = "event_identity_conflict"

	BundleInvalid       Code = Code(bundle.Invalid)
	BundleLimitExceeded Code = Code(bundle.LimitExceeded)
	CompileFailed       Code = Code(bundle.CompileFailed)
	SyntaxInvalid       Code = Code(bundle.SyntaxInvalid)
	UndefinedVariable   Code = Code(bundle.UndefinedVariable)
	DuplicateDefinition Code = Code(bundle.DuplicateDefinition)
	EntryInvalid        Code = Code(bundle.EntryInvalid)

	ProviderUnknown   Code = "provider_unknown"
	SelectionInvalid  Code = "selection_invalid"
	PlacementDenied   Code = "placement_denied"
	DependencyInvalid Code = "dependency_invalid"
	DataPolicyDenied  Code = "data_policy_denied"

	DestinationExists                Code = "destination_exists"
	PrivateDestinationRequired       Code = "private_destination_required"
	InvalidDestination               Code = "invalid_destination"
	InvalidTraceDestination          Code = "invalid_trace_destination"
	TraceDestinationUnavailable      Code = "trace_destination_unavailable"
	TraceDestinationUnsafe           Code = "trace_destination_unsafe"
	InvalidInspectionDestination     Code = "invalid_inspection_destination"
	InspectionDestinationUnavailable Code = "inspection_destination_unavailable"
	InspectionDestinationUnsafe      Code = "inspection_destination_unsafe"
	InvalidResultDestination         Code = "invalid_result_destination"
	ResultDestinationUnavailable     Code = "result_destination_unavailable"
	ResultDestinationUnsafe          Code = "result_destination_unsafe"

	EnvironmentUnavailable Code = "environment_unavailable"
	AdapterUnavailable     Code = "adapter_unavailable"
	LocalCheckTimeout      Code = "local_check_timeout"

	CredentialUnavailable     Code = "credential_unavailable" //nolint:gosec // a code, not a credential
	AuthorizationRequired     Code = "authorization_required"
	AuthorizationRejected     Code = "authorization_rejected"
	AuthenticationRejected    Code = "authentication_rejected"
	ConnectivityRejected      Code = "connectivity_rejected"
	ConnectivityProtocolError Code = "connectivity_protocol_error"
	ConnectivityTimeout       Code = "connectivity_timeout"
	AuthorizationUnavailable  Code = "authorization_unavailable"
	ConnectivityUnavailable   Code = "connectivity_unavailable"
	ConnectivityRateLimited   Code = "connectivity_rate_limited"

	ProviderUnavailable          Code = "provider_unavailable"
	ProviderProtocolError        Code = "provider_protocol_error"
	CapabilityRequirementMissing Code = "capability_requirement_missing"

	WorkflowFailed Code = "workflow_failed"

	RunTimeout           Code = "run_timeout"
	RuntimeLimitExceeded Code = "runtime_limit_exceeded"

	RunCanceled Code = Code(bundle.Canceled)

	RunSuspended Code = "run_suspended"

	JournalMismatch    Code = "journal_mismatch"
	JournalUnavailable Code = "journal_unavailable"
	JournalInUse       Code = "journal_in_use"

	EventSinkUnavailable      Code = "event_sink_unavailable"
	InspectionSinkUnavailable Code = "inspection_sink_unavailable"

	ResultInvalid          Code = "result_invalid"
	ResultContractFailed   Code = "result_contract_failed"
	ResultLimitExceeded    Code = "result_limit_exceeded"
	ProviderCleanupFailed  Code = "provider_cleanup_failed"
	ProviderCleanupTimeout Code = "provider_cleanup_timeout"

	TracePublicationFailed       Code = "trace_publication_failed"
	InspectionPublicationFailed  Code = "inspection_publication_failed"
	ResultPublicationFailed      Code = "result_publication_failed"
	RecoveryCleanupFailed        Code = "recovery_cleanup_failed"
	DestinationCollision         Code = "destination_collision"
	InitializationTargetExists   Code = "initialization_target_exists"
	InitializationParentMissing  Code = "initialization_parent_missing"
	InitializationParentUnusable Code = "initialization_parent_unusable"
	InitializationFailed         Code = "initialization_failed"

	InternalError Code = Code(bundle.Internal)

	EnvelopePublicationFailed Code = "publication_failed"

	RecordUnavailable Code = "record_unavailable"

	RecordIncomplete     Code = "record_incomplete"
	RecordVersionDiffers Code = "record_version_differs"
	ApplicationChanged   Code = "application_changed"
	ExportRefused        Code = "export_refused"

	REPLFailed Code = "command_failed"
)
