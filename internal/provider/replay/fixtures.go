package replay

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/canon"
	"github.com/ptc/ptc/internal/diag"
	"github.com/ptc/ptc/internal/document"
	"github.com/ptc/ptc/internal/provider"
)

const (
	formatVersion = 1
	maxFileBytes  = 8_000_000
	maxResponses  = 1024 // in one entry
)

// Config is an llm_replay installation, with its defaults filled in.
type Config struct {
	Path       string // "fixtures", resolved against the host document's folder
	MaxEntries int
}

// Fixtures is a loaded file. Any number of runs may share it.
type Fixtures struct {
	entries   map[string][]string // request hash → compact responses, in order
	worded    []string            // the hashes of the lines that are not Unworded, in order
	path      string
	responses int
	sum       string // of the file
}

// An Entry is one line of a fixture file. It has Response or Responses.
type Entry struct {
	SchemaVersion int              `json:"schema_version"`
	RequestHash   string           `json:"request_hash"`
	Unworded      bool             `json:"unworded,omitzero"` // the hash is known to cover no wording of ours
	Response      jsontext.Value   `json:"response,omitzero"`
	Responses     []jsontext.Value `json:"responses,omitzero"`
}

// Load reads and checks the whole file. Any fault refuses it with a
// *provider.StartError, environment_unavailable, that names the line.
func Load(cfg Config) (*Fixtures, error) {
	name := filepath.Base(cfg.Path)
	data, err := document.ReadFile(cfg.Path, maxFileBytes)
	if err != nil {
		return nil, provider.Fail(diag.EnvironmentUnavailable, "fixtures %v", err)
	}
	f := &Fixtures{entries: map[string][]string{}, path: cfg.Path, sum: canon.Sum(data)}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte(document.BOM))) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		err := f.add(line)
		if len(f.entries) > cfg.MaxEntries {
			err = fmt.Errorf("there are more than max_entries (%d) entries", cfg.MaxEntries)
		}
		if err != nil {
			return nil, provider.Fail(diag.EnvironmentUnavailable, "fixtures %q, line %d: %v", name, number, err)
		}
	}
	if len(f.entries) == 0 {
		return nil, provider.Fail(diag.EnvironmentUnavailable, "fixtures %q: there is no entry", name)
	}
	return f, nil
}

func (f *Fixtures) add(line []byte) error {
	var e Entry
	if err := json.Unmarshal(line, &e, json.RejectUnknownMembers(true)); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return fmt.Errorf("not JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
		}
		return errors.New("an entry is an object of schema_version, request_hash, and response or responses")
	}
	switch {
	case e.SchemaVersion != formatVersion:
		return fmt.Errorf("schema_version must be %d", formatVersion)
	case !canon.IsDigest(e.RequestHash):
		return errors.New(`request_hash must be "sha256:" and 64 lower-case hex digits`)
	case f.entries[e.RequestHash] != nil:
		return errors.New("an earlier line has this request_hash; list both answers in its responses")
	case (e.Response == nil) == (e.Responses == nil):
		return errors.New("an entry has either response or responses")
	case e.Response != nil:
		e.Responses = []jsontext.Value{e.Response}
	case len(e.Responses) == 0 || len(e.Responses) > maxResponses:
		return fmt.Errorf("responses must hold 1 to %d objects", maxResponses)
	}
	for _, r := range e.Responses {
		if r.Kind() != '{' {
			return errors.New("a response must be an object")
		}
		if _, err := canon.JSON(r); err != nil {
			return err
		}
		f.entries[e.RequestHash] = append(f.entries[e.RequestHash], compact(r))
		f.responses++
	}
	if !e.Unworded {
		f.worded = append(f.worded, e.RequestHash)
	}
	return nil
}

func soundTokens(response string) bool {
	var r struct {
		Tokens provider.Tokens `json:"tokens"`
		Rest   jsontext.Value  `json:",embed"`
	}
	err := json.Unmarshal([]byte(response), &r, json.RejectUnknownMembers(true))
	return err == nil && (r.Tokens.TotalCost == nil || *r.Tokens.TotalCost >= 0)
}
