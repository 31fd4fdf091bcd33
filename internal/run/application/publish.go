package application

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/safefile"
)

// InspectionSuffix ends the name of an inspection file, so that no reader of traces takes it for one.
const InspectionSuffix = ".inspection.jsonl"

// Destinations are the paths of a run's artifacts. An empty one is not wanted.
type Destinations struct {
	Result     string
	OwnerOnly  bool // of Result; a private run insists on it
	TraceDir   string
	Inspection string
}

// Distinct refuses destinations of which two, or one and the envelope's, are one file.
func (r *Request) Distinct(envelope string) error {
	paths := []string{r.Result, r.Inspection, r.TraceDir, envelope}
	for i, a := range paths {
		for _, b := range paths[:i] {
			if a != "" && b != "" && safefile.Same(a, b) {
				return diag.New(diag.ConflictingArguments, "%s and %s are one destination", b, a)
			}
		}
	}
	return nil
}

// A kind is an artifact's codes.
type kind struct{ invalid, unavailable, unsafe, failed diag.Code }

var (
	traceKind      = kind{diag.InvalidTraceDestination, diag.TraceDestinationUnavailable, diag.TraceDestinationUnsafe, diag.TracePublicationFailed}
	inspectionKind = kind{diag.InvalidInspectionDestination, diag.InspectionDestinationUnavailable, diag.InspectionDestinationUnsafe, diag.InspectionPublicationFailed}
	resultKind     = kind{diag.InvalidResultDestination, diag.ResultDestinationUnavailable, diag.ResultDestinationUnsafe, diag.ResultPublicationFailed}
)

// An artifact is a file to be published, whose destination has been checked. A nil one is not wanted.
type artifact struct {
	kind
	to   *safefile.Destination
	mode fs.FileMode
	data bytes.Buffer

	found string // in the place of to, the file that an earlier attempt has published
}

// A publication is all the artifacts of a run.
type publication struct{ trace, inspection, result *artifact }

// reserve checks the destinations. It makes the trace folder, and writes nothing else.
func (a *App) reserve(r *Request) (_ *publication, err error) {
	if err := a.checkIdentity(r.TraceDir != ""); err != nil {
		return nil, err
	}
	switch {
	case r.Result != "" && a.Private() && !r.OwnerOnly:
		return nil, diag.Wrap(diag.PrivateDestinationRequired, nil)
	case r.Inspection != "" && !strings.HasSuffix(r.Inspection, InspectionSuffix):
		return nil, diag.New(diag.InvalidInspectionDestination, "%s: the name must end in %s", r.Inspection, InspectionSuffix)
	}
	p, again := new(publication), r.Journal.mayHavePublished()
	if again && r.Result != "" { // a kill may have left it, and the journal has the result too
		_ = os.Remove(filepath.Join(filepath.Dir(r.Result), recoveryName(r.Ref)))
	}
	if p.trace, err = reserveTrace(r.TraceDir, r.Ref, a.Private(), again); err != nil {
		return nil, err
	}
	if p.inspection, err = inspectionKind.reserve(r.Inspection, true, again); err != nil {
		return nil, err
	}
	p.result, err = resultKind.reserve(r.Result, r.OwnerOnly, again)
	return p, err
}

func reserveTrace(dir, ref string, private, again bool) (*artifact, error) {
	if dir == "" {
		return nil, nil
	}
	mode := fs.FileMode(0o755)
	if private {
		mode = 0o700
	}
	if err := os.MkdirAll(dir, mode); err != nil {
		return nil, traceKind.refuse(jsondoc.FileError(dir, err))
	}
	p, err := traceKind.reserve(tracePath(dir, ref, private), private, again)
	if err == nil && p.to != nil {
		p.to.Unsynced = !private // it may drop events anyway, and one cut short reads as unfinished
	}
	return p, err
}

func tracePath(dir, ref string, private bool) string {
	if private {
		ref += ".private"
	}
	return dir + string(filepath.Separator) + ref + ".jsonl"
}

func recoveryName(ref string) string { return ".ptc-private-result-" + ref + ".json" }

func (k kind) reserve(path string, ownerOnly, again bool) (*artifact, error) {
	if path == "" {
		return nil, nil
	}
	if strings.HasSuffix(path, "/") {
		return nil, diag.New(k.invalid, "%s names a folder, and a file is needed", path)
	}
	to, err := safefile.Check(path)
	if again && errors.Is(err, fs.ErrExist) {
		return &artifact{kind: k, found: path}, nil
	} else if err != nil {
		return nil, k.refuse(err)
	}
	if ownerOnly {
		return &artifact{kind: k, to: to, mode: safefile.OwnerOnly}, nil
	}
	return &artifact{kind: k, to: to, mode: safefile.Shared}, nil
}

func (k kind) refuse(err error) error {
	switch {
	case errors.Is(err, fs.ErrExist):
		return diag.New(diag.DestinationExists, "%v", err).WithHint("ptc replaces nothing: choose a new name")
	case errors.Is(err, safefile.ErrUnsafe):
		return diag.New(k.unsafe, "%v", err)
	case errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG):
		return diag.New(k.invalid, "%v", err)
	}
	return diag.New(k.unavailable, "%v", err)
}

func (p *artifact) writer() io.Writer {
	if p == nil {
		return nil
	}
	return &p.data
}

// publishRecord writes the record of a run that started.
func (p *publication) publishRecord(e *envelope.Envelope) {
	if p.trace != nil {
		e.Run.Trace = p.trace.write(e, p.trace.data.Bytes())
	}
	if p.inspection != nil {
		e.Run.Inspection = p.inspection.write(e, p.inspection.data.Bytes())
	}
}

// publishResult writes the result, if all is still well. It comes before the record, which must say how it went.
func (p *publication) publishResult(e *envelope.Envelope) {
	if p.result == nil || e.Err() != nil {
		return
	}
	if p.result.found != "" {
		e.Run.Result = p.result.settle(e, holds(p.result.found, e.Result))
		return
	}
	switch err := p.result.to.StillSafe(); {
	case err != nil:
		e.Fail(p.result.refuse(err))
	case e.Run.Class == envelope.Private:
		e.Run.Result = p.result.writePrivate(e)
	default:
		e.Run.Result = p.result.settle(e, p.result.to.Write(e.Result, p.result.mode))
	}
}

// holds fails unless the file has just that data. Someone else may have taken the name while no attempt was running.
func holds(path string, data []byte) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if there, _ := os.ReadFile(path); bytes.Equal(there, data) { //nolint:gosec // the user names the file
			return nil
		}
	}
	return jsondoc.FileError(path, fs.ErrExist)
}

// write publishes a record, unless other users have gained its folder during the run.
func (p *artifact) write(e *envelope.Envelope, data []byte) envelope.State {
	if p.found != "" {
		return envelope.Written
	}
	err := p.to.StillSafe()
	if err == nil {
		err = p.to.Write(data, p.mode)
	}
	return p.settle(e, err)
}

// writePrivate takes more care, for this file is the only copy of the result.
func (p *artifact) writePrivate(e *envelope.Envelope) envelope.State {
	kept, err := p.to.WriteRecoverable(recoveryName(e.Ref), e.Result)
	if errors.Is(err, safefile.ErrStagingLeft) {
		e.Fail(diag.New(diag.RecoveryCleanupFailed, "%v", err))
		return envelope.FinalizationUncertain
	}
	state := p.settle(e, err)
	if !kept {
		return state
	}
	return envelope.RecoveryWritten
}

// settle adds the outcome of writing to e.
func (p *artifact) settle(e *envelope.Envelope, err error) envelope.State {
	switch {
	case err == nil:
		return envelope.Written
	case errors.Is(err, fs.ErrExist):
		e.Fail(diag.New(diag.DestinationCollision, "%v", err))
	default:
		e.Fail(diag.New(p.failed, "%v", err))
	}
	return envelope.Failed
}
