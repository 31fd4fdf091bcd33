package batch

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/safefile"
	"github.com/ptc/ptc/internal/version"
)

// The files of a folder, as docs/batch.md describes them.
const (
	formatVersion = 1

	headerFile  = "batch.json"
	inputsFile  = "inputs.jsonl"
	resultsFile = "results.jsonl"
	startedFile = "started.jsonl"
	faultsFile  = "faults.jsonl"
	spentFile   = "spent.jsonl"
	reportJSON  = "report.json"
	reportText  = "report.md"
)

// A header says what a folder's batch is. It never changes.
type header struct {
	Version      int    `json:"version"`
	Label        string `json:"label"`
	Application  string `json:"effective_application_digest"`
	Own          string `json:"own_digest,omitzero"` // the first release has neither of these two
	Release      string `json:"release,omitzero"`
	InputsDigest string `json:"inputs_digest"`
	Inputs       int    `json:"inputs"`
	Repeat       int    `json:"repeat"`
	Private      bool   `json:"private"`
	Journals
}

// A note says that a run may have had an effect.
type note struct {
	Key
	Ref string `json:"run_ref"`
}

// A folder is a batch on the disk.
type folder struct {
	dir string
	header

	// These are as the folder was found.
	finished keySet
	noted    map[Key]string // references of runs with no result
	setbacks map[Key]setbacks
	outdated bool // some of its results are faults; see migrate

	results, started, faults, spent, pending lineFile
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

// create publishes a folder with its own copy of the inputs, which
// a pipe could not give twice, and which nothing can then change.
func create(o *Options, name string, inputs io.Reader) error {
	to, err := destination(o.Out)
	if err = cmp.Or(err, o.Journals.checkNew()); err != nil {
		return err
	}
	h := header{
		Version: formatVersion, Label: strings.ToValidUTF8(cmp.Or(o.Label, filepath.Base(o.Out)), "\ufffd"),
		Application: o.Application.Effective, Own: o.Application.Own, Release: version.Number,
		Repeat: max(o.Repeat, 1), Private: o.Private, Journals: o.Journals,
	}
	var unfilled error
	err = to.WriteFolder([]safefile.File{{Name: inputsFile}, {Name: resultsFile}, {Name: startedFile}, {Name: faultsFile}}, func(staged string) bool {
		unfilled = h.fill(staged, name, inputs)
		return unfilled == nil
	})
	if _, ok := errors.AsType[*diag.Diagnostic](unfilled); ok {
		return unfilled
	} else if unfilled != nil {
		err = jsondoc.FileError(o.Out, unfilled)
	}
	if err != nil {
		return diag.New(diag.InvalidDestination, "%v", err)
	}
	return nil
}

func (h *header) fill(dir, name string, inputs io.Reader) error {
	file, err := os.OpenFile(filepath.Join(dir, inputsFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if h.Inputs, h.InputsDigest, err = copyInputs(file, name, inputs); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, headerFile), h)
}

func writeJSON[T header | report](path string, v *T) error {
	text, err := json.Marshal(v, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	return safefile.Replace(path, append(text, '\n'), safefile.OwnerOnly)
}

// open reads a folder's header.
func open(dir string) (*folder, error) {
	f := &folder{dir: dir}
	text, err := jsondoc.ReadFile(f.path(headerFile), 1<<20)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, diag.New(diag.InvalidArguments, "%s is not a batch's folder, for there is no %s", dir, f.path(headerFile))
	}
	var first struct { // another version may have any shape
		Version int `json:"version"`
	}
	if err == nil {
		err = json.Unmarshal(text, &first)
	}
	if err == nil && first.Version != formatVersion {
		return nil, diag.New(diag.InvalidArguments, "%s has format version %d, and this ptc reads version %d", dir, first.Version, formatVersion)
	}
	if err != nil || json.Unmarshal(text, &f.header) != nil || f.Inputs < 1 || f.Repeat < 1 || f.Repeat > maxRepeat || f.Inputs > math.MaxInt/maxRepeat {
		return nil, diag.New(diag.InvalidArguments, "%s is damaged, or cannot be read", f.path(headerFile))
	}
	return f, nil
}

func (h *header) isOf(app application.Identity) bool {
	return h.Application == app.Effective || h.Application == app.First || h.Own != "" && h.Own == app.Own
}

// admit checks that o goes on with the batch that the folder holds.
func (f *folder) admit(o *Options, name string, inputs io.Reader) error {
	differs := func(format string, args ...any) error {
		return diag.New(diag.ConflictingArguments, format, args...).WithHint("resume with what the batch began with, or start one in a new folder")
	}
	switch {
	case !f.isOf(o.Application):
		return differs("the application's code, limits or providers have changed since %s began", f.dir)
	case o.Repeat != 0 && o.Repeat != f.Repeat:
		return differs("%s began with --repeat %d", f.dir, f.Repeat)
	case o.Journals != Journals{} && o.Journals != f.Journals:
		return differs("%s began with another --journal or --ask-before-writes", f.dir)
	case o.Label != "" && o.Label != f.Label:
		return differs("%s has the label %q", f.dir, f.Label)
	}
	own, err := os.Open(f.path(inputsFile))
	if err != nil {
		return unreadable(f.path(inputsFile), err)
	}
	defer own.Close()
	same := func(name string, r io.Reader) error {
		_, digest, err := copyInputs(io.Discard, name, r)
		if err == nil && digest != f.InputsDigest {
			return differs("%s has changed since %s began", name, f.dir)
		}
		return err
	}
	return cmp.Or(same(name, inputs), same(own.Name(), own))
}

// claim opens the line files for this process alone. The system frees the lock, however we end.
func (f *folder) claim() error {
	// The results are locked last, so that they cannot be a file that migrate has just replaced.
	err := f.started.claim(f.path(startedFile), 0)
	if err == nil {
		err = cmp.Or(f.results.claim(f.path(resultsFile), 0), f.faults.claim(f.path(faultsFile), os.O_CREATE), f.spent.claim(f.path(spentFile), os.O_CREATE))
	}
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return diag.New(diag.InvalidDestination, "another process is running the batch in %s", f.dir)
	case err != nil:
		return diag.New(diag.InvalidDestination, "%v", err)
	}
	return nil
}

// read sums up the results so far, and shows each to visit if that is not nil.
func (f *folder) read(visit func(*stored)) (*summary, error) {
	f.finished, f.noted, f.setbacks = keySet{}, map[Key]string{}, map[Key]setbacks{}
	s := newSummary()
	s.ranUnder(f.Release)
	known := func(k Key) bool { return k.Line >= 1 && k.Repeat >= 1 && k.Repeat <= f.Repeat }
	err := f.results.read(f.path(resultsFile), func(line []byte) bool {
		var r stored
		if json.Unmarshal(line, &r) != nil || !known(r.Key) || f.finished.has(r.Key) || r.Verdict == "" {
			return false
		}
		f.finished.add(r.Key)
		f.outdated = f.outdated || r.firstFault() != ""
		s.add(&r.Result)
		if visit != nil {
			visit(&r)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	err = f.started.read(f.path(startedFile), func(line []byte) bool {
		var n note
		if json.Unmarshal(line, &n) != nil || !known(n.Key) {
			return false
		}
		if !f.finished.has(n.Key) {
			f.noted[n.Key], s.doubtful[n.Key] = n.Ref, n.Ref
		}
		return true
	})
	if _, absent := os.Stat(f.path(faultsFile)); err != nil || errors.Is(absent, fs.ErrNotExist) {
		return s, err
	}
	return s, f.readSetbacks(s)
}

// add appends a result. The system then has it, which is enough to outlast a kill.
func (f *folder) add(r *Result) error {
	line, err := r.line()
	if err != nil {
		return err
	}
	return f.results.append(line)
}

// note waits for the disk, since an effect would outlast even a power cut.
func (f *folder) note(k Key, ref string) error {
	line, err := json.Marshal(note{k, ref})
	if err != nil {
		return err
	}
	if err := f.started.append(append(line, '\n')); err != nil {
		return err
	}
	return f.started.file.Sync()
}

// eachInput visits the inputs until visit returns false.
func (f *folder) eachInput(visit func(line int, text []byte) bool) error {
	file, err := os.Open(f.path(inputsFile))
	if err != nil {
		return unreadable(f.path(inputsFile), err)
	}
	defer file.Close()
	for in := newLines(file); ; {
		switch text, err := in.next(); {
		case errors.Is(err, io.EOF), err == nil && !visit(in.number, text):
			return nil
		case err != nil:
			return unreadable(file.Name(), err)
		}
	}
}

func (f *folder) close() {
	for _, l := range []*lineFile{&f.results, &f.started, &f.faults, &f.spent, &f.pending} {
		_ = l.file.Close() // what matters has been synced
	}
}

// A keySet has a bit for each run, in words of 64 lines.
type keySet map[Key]uint64

func (s keySet) add(k Key)      { s[Key{k.Line / 64, k.Repeat}] |= 1 << (k.Line % 64) }
func (s keySet) has(k Key) bool { return s[Key{k.Line / 64, k.Repeat}]&(1<<(k.Line%64)) != 0 }
