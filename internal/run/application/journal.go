package application

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/safefile"
)

// JournalFile is the name of a journal in its folder.
const JournalFile = "journal.jsonl"

// A Journal is that of one run, open and locked. Close it.
type Journal struct {
	*journal.Journal
	origin origin
	dir    string
	file   *os.File
}

// An origin is what a journal knows of its run, beside the calls. Its paths are absolute.
type origin struct {
	Ref      string `json:"run_ref"`
	Manifest string `json:"manifest"`
	Host     string `json:"host_config,omitzero"`
	Override string `json:"override,omitzero"`
	EnvFile  string `json:"env_file,omitzero"`
	Private  bool   `json:"private,omitzero"`

	InputFile  string `json:"input_file,omitzero"` // to see whether it has changed
	IsOwnInput bool   `json:"own_input,omitzero"`  // it is the manifest's
	Input      []byte `json:"input"`

	Result     string `json:"output,omitzero"`
	OwnerOnly  bool   `json:"owner_only,omitzero"`
	TraceDir   string `json:"trace_dir,omitzero"`
	Inspection string `json:"inspect,omitzero"`
	Envelope   string `json:"project_envelope,omitzero"`
	Debug      bool   `json:"project_debug,omitzero"`
}

// CreateJournal makes the journal of the run r in dir, which it makes too.
func (a *App) CreateJournal(dir string, r *Request, askBeforeWrites bool) (*Journal, error) {
	if _, err := a.reserve(r); err != nil { // or the folder would be left with a run that can never start
		return nil, err
	}
	header, err := a.header(r)
	if err != nil {
		return nil, diag.New(diag.JournalUnavailable, "%v", err)
	}
	header.AskBeforeWrites = askBeforeWrites
	first, err := journal.New(header)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, diag.New(diag.JournalUnavailable, "%v", jsondoc.FileError(dir, err))
	}
	to, err := safefile.Check(filepath.Join(dir, JournalFile))
	if err == nil {
		err = to.Write(first, safefile.OwnerOnly)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, diag.New(diag.DestinationExists, "%s holds the journal of another run", dir).WithHint(`go on with that by "ptc resume", or choose a new folder`)
	} else if err != nil {
		return nil, diag.New(diag.JournalUnavailable, "%v", err)
	}
	return OpenJournal(dir)
}

func (a *App) header(r *Request) (_ *journal.Header, err error) {
	c, input := &a.loadedFrom, r.Input
	o := origin{
		Ref: r.Ref, Manifest: c.Manifest, Host: c.Host, Override: c.Override, EnvFile: c.Providers.EnvFile, Private: c.Private,
		Result: r.Result, OwnerOnly: r.OwnerOnly, TraceDir: r.TraceDir, Inspection: r.Inspection, Envelope: r.ProjectEnvelope, Debug: r.ProjectDebug,
	}
	if input.IsNil() {
		input, o.IsOwnInput, o.InputFile = a.Input, c.Input == "", a.Manifest.InputFile(c.Input)
	}
	for _, path := range []*string{&o.Manifest, &o.Host, &o.Override, &o.EnvFile, &o.InputFile, &o.Result, &o.TraceDir, &o.Inspection, &o.Envelope} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	if err == nil {
		o.Input, err = image.AppendData(journal.NewHeap(), nil, input)
	}
	h := &journal.Header{Parts: a.parts()}
	if err == nil {
		h.Origin, err = json.Marshal(&o)
	}
	return h, err
}

// parts leaves out what belongs to a release. If a later one makes other calls, the journal finds that.
func (a *App) parts() []journal.Part {
	var parts []journal.Part
	for _, e := range a.Manifest.Environments() {
		for _, c := range e.Components {
			name := "the component " + c.ID
			if e.Name != "" {
				name += " of the mission " + e.Name
			}
			if digest := c.OwnDigest(); digest != "" {
				parts = append(parts, journal.Part{Name: name, Digest: digest})
			}
		}
	}
	return append(parts,
		journal.Part{Name: "the manifest", Digest: a.Manifest.DocumentDigest()},
		journal.Part{Name: "the input contract", Digest: canon.Sum(canonical(a.Manifest.InputContract.JSON))},
		journal.Part{Name: "the result contract", Digest: canon.Sum(canonical(a.Manifest.ResultContract.JSON))},
		journal.Part{Name: "a provider's installation", Digest: canon.Sum(a.Plan.Declarations())})
}

// OpenJournal returns the journal in dir, unless another process has it open.
func OpenJournal(dir string) (_ *Journal, err error) {
	path := filepath.Join(dir, JournalFile)
	j := &Journal{dir: dir}
	j.file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|syscall.O_NOFOLLOW, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, diag.New(diag.JournalUnavailable, "%s is not a journal's folder, for there is no %s", dir, path).
			WithHint("a run that was stopped before it had one has called nothing")
	} else if err != nil {
		return nil, diag.New(diag.JournalUnavailable, "%v", jsondoc.FileError(path, err))
	}
	defer func() {
		if err != nil {
			_ = j.file.Close() // nothing has been written
		}
	}()
	if err := syscall.Flock(int(j.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, diag.New(diag.JournalInUse, "another process is running %s", dir)
	} else if err != nil {
		return nil, diag.New(diag.JournalUnavailable, "%v", jsondoc.FileError(path, err))
	}
	if err := j.read(path); err != nil {
		return nil, diag.New(diag.JournalUnavailable, "%v", jsondoc.FileError(path, err))
	}
	return j, nil
}

func (j *Journal) read(path string) error {
	if err := safefile.Trusted(j.file); err != nil { // whoever can write it chooses what is run, and what is approved
		return err
	}
	data, err := jsondoc.ReadAll(path, j.file, journal.MaxBytes)
	if err != nil {
		return err
	}
	var whole int
	if j.Journal, whole, err = journal.Read(data); err != nil {
		return err
	}
	if json.Unmarshal(j.Origin, &j.origin) != nil || j.origin.Ref == "" {
		return errors.New("it is not the journal of a manifest's run")
	}
	if whole < len(data) {
		return j.file.Truncate(int64(whole))
	}
	return nil
}

// Close lets another process open the journal.
func (j *Journal) Close() {
	j.Journal.Close()
	_ = j.file.Close() // all that matters has been synced
}

// Dir returns the folder, as it was given.
func (j *Journal) Dir() string { return j.dir }

// Config returns the documents that the run began with.
func (j *Journal) Config() Config {
	o := &j.origin
	c := Config{Manifest: o.Manifest, Host: o.Host, Override: o.Override, Private: o.Private, NoInput: true}
	c.Providers.EnvFile = o.EnvFile
	return c
}

// Request returns the run that j is of, but for its input.
func (j *Journal) Request() Request {
	o := &j.origin
	to := Destinations{Result: o.Result, OwnerOnly: o.OwnerOnly, TraceDir: o.TraceDir, Inspection: o.Inspection}
	return Request{Ref: o.Ref, Journal: j, Destinations: to, ProjectEnvelope: o.Envelope, ProjectDebug: o.Debug}
}

// admit returns the run's input, if neither that nor the application has changed. The caller may have its own idea of the input.
func (j *Journal) admit(ctx context.Context, a *App, input value.Value) (value.Value, error) {
	changed := func(part string) error {
		return diag.New(diag.JournalMismatch, "%s has changed since the run began", part).WithHint("nothing was called; put it back as it was, or start a new run")
	}
	if part := j.Changed(a.parts()); part != "" {
		return value.Nil, changed(part)
	}
	h := journal.NewHeap()
	stored, err := image.ReadData(h, j.origin.Input)
	if err == nil {
		err = h.Freeze(stored)
	}
	if err != nil {
		return value.Nil, diag.New(diag.JournalUnavailable, "the input in the journal cannot be read: %v", err)
	}
	_, missing := os.Stat(j.origin.InputFile) // a file that has been cleared away says nothing against the copy
	switch {
	case !input.IsNil():
	case j.origin.IsOwnInput:
		input, err = a.Manifest.Input(ctx)
	case missing == nil:
		input, err = a.Manifest.ReadInput(ctx, j.origin.InputFile)
	default:
		return stored, nil
	}
	if err == nil && inputDigest(input) != inputDigest(stored) {
		err = changed("the input")
	}
	return stored, err
}

func inputDigest(input value.Value) string {
	text, _ := codec.AppendCanonical(journal.NewHeap(), nil, input, codec.Result, math.MaxInt32) // it came from JSON
	return canon.Sum(text)
}
