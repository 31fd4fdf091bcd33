package manifest

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The bounds of all environments together.
const (
	maxComponents  = 128
	maxEdges       = 512
	maxSourceBytes = 2_000_000

	maxContractBytes = 65_536
	maxFileBytes     = 8 << 20
)

// ReadFiles reads the components and the contracts.
func (m *Manifest) ReadFiles() error {
	sources := map[string]string{} // one file may serve several environments
	count, edges, size := 0, 0, 0
	for _, e := range m.Environments() {
		for _, c := range e.local {
			if sources[c.file.name] == "" {
				data, err := m.readFile(c.file, diag.ComponentSource(c.file.name), maxFileBytes)
				if err != nil {
					return err
				}
				if len(data) == 0 {
					return m.rules.Fail(diag.SchemaViolation, c.file.at, "%s is empty", c.file.name).WithHint("a component starts with (ns NAME)")
				}
				sources[c.file.name] = string(data)
			}
			e.Components = append(e.Components, bundle.Component{ID: c.id, File: c.file.name, Source: sources[c.file.name], Dependencies: c.dependencies})
			count, edges, size = count+1, edges+len(c.dependencies), size+len(sources[c.file.name])
			if count > maxComponents || edges > maxEdges || size > maxSourceBytes {
				return m.rules.Fail(diag.SchemaViolation, c.file.at, "the workflow and the missions together may have %d components, %d dependencies and %d bytes of source; this makes %d, %d and %d",
					maxComponents, maxEdges, maxSourceBytes, count, edges, size).WithPath("/missions")
			}
		}
		if err := m.addLibraries(e); err != nil {
			return err
		}
	}
	if err := m.readContract(&m.InputContract, "input_contract"); err != nil {
		return err
	}
	return m.readContract(&m.ResultContract, "result_contract")
}

func (m *Manifest) addLibraries(e *Environment) error {
	libraries, err := bundle.Libraries(e.libraries...)
	for _, c := range e.local {
		if slices.ContainsFunc(libraries, func(l bundle.Component) bool { return l.ID == c.id }) {
			return m.rules.Fail(diag.SchemaViolation, c.file.at, "the id %q belongs to a library that a selected one depends on", c.id).
				WithHint("give the component another id")
		}
	}
	e.Components = append(e.Components, libraries...)
	return err
}

func (m *Manifest) readContract(c *Contract, kind string) (err error) {
	if c.file.name == "" {
		return nil
	}
	source := &diag.Source{Kind: kind, Name: c.file.name}
	if c.saved, err = m.readFile(c.file, source, maxContractBytes); err != nil {
		return err
	}
	doc, err := jsondoc.Parse(c.file.name, c.saved, applicationRules(source, false))
	if err == nil {
		c.JSON, err = doc.Root().Raw(), doc.Err()
	}
	if err != nil {
		return err
	}
	if c.Schema, err = contract.ParseSchema(c.JSON); err != nil {
		return diag.New(diag.ContractInvalid, "%s: %v", c.file.name, err).In(source).WithHint(`"ptc docs manifests" lists what a contract may use`)
	}
	return nil
}

func (m *Manifest) readFile(f file, source *diag.Source, limit int64) ([]byte, error) {
	data, err := m.folder.Read(f.name, limit)
	if err == nil {
		return data, nil
	}
	d := unreadable(err, source).At(m.visible(f.at))
	if errors.Is(err, fs.ErrNotExist) {
		suggestFile(d.WithHint("paths start at the manifest's folder"), m.folder, f.name)
	}
	return nil, d
}

func unreadable(err error, source *diag.Source) *diag.Diagnostic {
	code := diag.ReferenceMissing
	if errors.Is(err, jsondoc.ErrTooLarge) {
		code = diag.DocumentLimitExceeded
	}
	return diag.New(code, "%v", err).In(source)
}

func suggestFile(d *diag.Diagnostic, folder jsondoc.Folder, name string) {
	if near := folder.Nearest(name); near != "" {
		d.WithHint("did you mean %s?", near)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
