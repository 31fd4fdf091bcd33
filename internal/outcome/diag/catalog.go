package diag

import "slices"

// An Entry is a row of the catalog.
type Entry struct {
	Phase     string
	Exit      int // the status of a command that fails this way
	Code      Code
	Retryable bool
	Message   string
}

// Catalog returns every entry, with the phases in the order they can occur.
func Catalog() []Entry { return slices.Clone(catalog) }

// Entry returns c's row. A code that has none is a bug of ours, and gets that row.
func (c Code) Entry() Entry {
	for _, e := range catalog {
		if e.Code == c {
			return e
		}
	}
	return InternalError.Entry()
}

var catalog = []Entry{
	{"arguments", 2, InvalidCommand, false, "there is no such command"},
	{"arguments", 2, InvalidArguments, false, "the arguments are not valid"},
	{"arguments", 2, ConflictingArguments, false, "the arguments conflict"},

	{"project", 3, ProjectSchemaInvalid, false, "the project file is not valid"},

	{"host", 3, HostUnavailable, false, "the host document cannot be read"},
	{"host", 3, HostInvalid, false, "the host document is not valid"},
	{"host", 3, HostSchemaInvalid, false, "the host document does not fit its schema"},
	{"host", 3, InstalledLimitInvalid, false, "a limit in the host document is not valid"},
	{"host", 3, InstallationRevisionMissing, false, "an installation has no revision"},
	{"host", 3, ServersInvalid, false, "the file of servers cannot be used"},

	{"application", 3, ApplicationUnavailable, false, "the manifest cannot be read"},
	{"application", 3, ApplicationNotFound, false, "the manifest does not exist"},
	{"application", 3, InvalidJSON, false, "a document is not valid JSON"},
	{"application", 3, DuplicateProperty, false, "a document repeats a key"},
	{"application", 3, SchemaViolation, false, "the manifest does not fit its schema"},
	{"application", 3, InstalledLimitExceeded, false, "a limit is above the host's ceiling"},
	{"application", 3, RequiredPropertyMissing, false, "the manifest lacks a required key"},
	{"application", 3, ReferenceMissing, false, "a named file cannot be read"},
	{"application", 3, DocumentLimitExceeded, false, "a document is too large or too deep"},
	{"application", 3, ContractInvalid, false, "a contract is outside the supported schema subset"},
	{"application", 3, InputInvalid, false, "the input is not a JSON object"},
	{"application", 3, InputContractFailed, false, "the input does not meet its contract"},
	{"application", 3, OverrideInvalid, false, "the component override is not valid"},
	{"application", 3, EventIdentityConflict, false, "events.run_id and events.trace_id cannot be used with a trace folder"},

	{"bundle", 3, BundleInvalid, false, "the components do not form a bundle"},
	{"bundle", 3, BundleLimitExceeded, false, "the bundle is too large"},
	{"bundle", 3, CompileFailed, false, "a component does not compile"},
	{"bundle", 3, SyntaxInvalid, false, "a component has a syntax error"},
	{"bundle", 3, UndefinedVariable, false, "a component uses an undefined name"},
	{"bundle", 3, DuplicateDefinition, false, "a component defines a name twice"},
	{"bundle", 3, EntryInvalid, false, "the entry is not an exported function of one argument"},

	{"provider_declaration", 3, ProviderUnknown, false, "the provider is not installed"},
	{"provider_declaration", 3, SelectionInvalid, false, "the provider's configuration is not valid"},
	{"provider_declaration", 3, PlacementDenied, false, "the provider is not allowed in this environment"},
	{"provider_declaration", 3, DependencyInvalid, false, "the provider needs another that is not selected"},
	{"provider_declaration", 3, DataPolicyDenied, false, "the provider does not accept this run's data"},

	{"destination", 7, DestinationExists, false, "a destination already exists"},
	{"destination", 7, PrivateDestinationRequired, false, "a private run needs --private-output"},
	{"destination", 7, InvalidDestination, false, "a destination is not valid"},
	{"destination", 7, InvalidTraceDestination, false, "the trace destination is not valid"},
	{"destination", 7, TraceDestinationUnavailable, false, "the trace destination cannot be written"},
	{"destination", 7, TraceDestinationUnsafe, false, "other users can change the trace destination"},
	{"destination", 7, InvalidInspectionDestination, false, "the inspection destination is not valid"},
	{"destination", 7, InspectionDestinationUnavailable, false, "the inspection destination cannot be written"},
	{"destination", 7, InspectionDestinationUnsafe, false, "other users can change the inspection destination"},
	{"destination", 7, InvalidResultDestination, false, "the result destination is not valid"},
	{"destination", 7, ResultDestinationUnavailable, false, "the result destination cannot be written"},
	{"destination", 7, ResultDestinationUnsafe, false, "other users can change the result destination"},

	{"local_preflight", 4, EnvironmentUnavailable, false, "something the provider needs is missing or unusable"},
	{"local_preflight", 4, AdapterUnavailable, false, "there is no client for the provider"},
	{"local_preflight", 4, LocalCheckTimeout, false, "the provider's local check timed out"},

	{"active_preflight", 4, CredentialUnavailable, false, "a credential is missing or empty"},
	{"active_preflight", 4, AuthorizationRequired, false, "the provider needs authorization"},
	{"active_preflight", 4, AuthorizationRejected, false, "authorization was refused"},
	{"active_preflight", 4, AuthenticationRejected, false, "the provider refused the credential"},
	{"active_preflight", 4, ConnectivityRejected, false, "the provider refused the connection check"},
	{"active_preflight", 4, ConnectivityProtocolError, false, "the provider broke its protocol during the connection check"},
	{"active_preflight", 4, ConnectivityTimeout, false, "the connection check timed out"},
	{"active_preflight", 4, AuthorizationUnavailable, true, "the authorization server is unavailable"},
	{"active_preflight", 4, ConnectivityUnavailable, true, "the provider cannot be reached"},
	{"active_preflight", 4, ConnectivityRateLimited, true, "the provider is limiting requests"},

	{"provider_acquisition", 4, ProviderUnavailable, false, "the provider did not start"},
	{"provider_acquisition", 4, ProviderProtocolError, false, "the provider broke its protocol"},
	{"provider_acquisition", 4, CapabilityRequirementMissing, false, "a component needs a tool that is not granted"},

	{"execution", 5, WorkflowFailed, false, "the workflow failed"},

	{"execution", 6, RunTimeout, false, "the run passed its time limit"},
	{"execution", 6, RuntimeLimitExceeded, false, "the run passed a limit"},

	{"execution", 130, RunCanceled, false, "the run was canceled"},

	{"execution", 75, RunSuspended, true, "the run waits for a decision"},

	{"journal", 3, JournalMismatch, false, "the run is not the one that the journal holds"},
	{"journal", 7, JournalUnavailable, false, "the journal cannot be read or written"},
	{"journal", 7, JournalInUse, true, "the journal is in use"},

	{"execution", 7, EventSinkUnavailable, false, "the trace cannot be written"},
	{"execution", 7, InspectionSinkUnavailable, false, "the inspection record cannot be kept"},

	{"result_cleanup", 7, ResultInvalid, false, "the result has no JSON form"},
	{"result_cleanup", 7, ResultContractFailed, false, "the result does not meet its contract"},
	{"result_cleanup", 7, ResultLimitExceeded, false, "the result is too large"},
	{"result_cleanup", 7, ProviderCleanupFailed, false, "a provider did not close"},
	{"result_cleanup", 7, ProviderCleanupTimeout, false, "closing a provider timed out"},

	{"publication", 7, TracePublicationFailed, false, "the trace was not written"},
	{"publication", 7, InspectionPublicationFailed, false, "the inspection record was not written"},
	{"publication", 7, ResultPublicationFailed, false, "the result was not written"},
	{"publication", 7, RecoveryCleanupFailed, false, "the private result's recovery file was not removed"},
	{"publication", 7, DestinationCollision, false, "a destination appeared during the run"},
	{"publication", 7, InitializationTargetExists, false, "the folder already exists"},
	{"publication", 7, InitializationParentMissing, false, "the parent folder does not exist"},
	{"publication", 7, InitializationParentUnusable, false, "the parent folder cannot be written"},
	{"publication", 7, InitializationFailed, false, "the folder was not written"},

	{"internal", 70, InternalError, false, "ptc has a bug"},

	{"envelope", 74, EnvelopePublicationFailed, false, "the envelope was not written"},

	{"evidence", 1, RecordUnavailable, false, "the record cannot be read, or lacks what was asked for"},

	{"replay", 1, RecordIncomplete, false, "the record does not hold the whole run"},
	{"replay", 1, RecordVersionDiffers, false, "the record is from another version"},
	{"replay", 1, ApplicationChanged, false, "the application is not the one that ran"},
	{"replay", 1, ExportRefused, false, "the run cannot be written as fixtures"},

	{"repl", 1, REPLFailed, false, "the command failed"},
}
