// Package manifest reads an application's documents: the manifest, the files it
// names, its input, and the project file that may stand in for it.
//
// Read checks the manifest's whole shape and opens nothing else. ReadFiles then
// reads components and contracts, each once, so the bytes that are hashed are
// the bytes that are used. Every error is a *diag.Diagnostic.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The bounds of a manifest.
const (
	maxManifestBytes = 1_000_000
	maxMissions      = 16
	maxProviders     = 32
)

// A Manifest describes an application.
type Manifest struct {
	Workflow Environment
	Missions []Environment // by name
	Entry    string
	EntryAt  fault.Place // no place if the manifest may hold private data

	Providers Request

	InputContract, ResultContract Contract

	RunID, TraceID string // for the run's records; "" for the run reference
	Labels         []byte // canonical JSON, as a trace holds them
	Name           string // the label, as it was written

	folder jsondoc.Folder
	root   jsondoc.Node
	rules  jsondoc.Rules
	input  struct {
		file  file // if it has no name, value is the input
		value json.RawMessage
	}
}

// A Selection is an entry of a manifest's providers.
type Selection struct {
	Name   string
	Config json.RawMessage // an object, or nil
}

// A Request is what a manifest asks of the host.
type Request struct {
	Workflow, Mission []Selection
	Limits            limits.Set // as enforced
	Private           bool       // the input or events.policy makes the run private
}

// An Environment is the workflow or a mission.
type Environment struct {
	Name      string          // "" for the workflow
	Data      json.RawMessage // of a mission: an object, or nil
	Providers []string        // of a mission: aliases

	// ReadFiles fills in Components, with the libraries last.
	Components []bundle.Component

	local     []local
	libraries []string
}

// Libraries returns the ids of the libraries that the manifest selects, without those that they bring in.
func (e *Environment) Libraries() []string { return e.libraries }

type local struct {
	id           string
	file         file
	dependencies []string
}

// A file is a name in the manifest.
type file struct {
	name string
	at   fault.Place
}

// A Contract is a schema for the input or the result. Without one, Schema is nil.
type Contract struct {
	Schema *contract.Schema
	JSON   []byte
	file   file
	saved  []byte // JSON as the file has it, with any byte order mark
}

// Read reads and checks the manifest at path, whose limits may not pass ceilings.
// An error is marked Private if the manifest may be that of a private run.
func Read(path string, ceilings limits.Set) (*Manifest, error) {
	data, err := jsondoc.ReadFile(path, maxManifestBytes)
	m := new(Manifest)
	if err == nil {
		m.folder, err = jsondoc.FolderOf(path)
	}
	if err != nil {
		return nil, unreadableManifest(path, err)
	}
	// A fault can come before events.policy has been read, on a line that holds the input.
	m.rules = applicationRules(diag.ManifestSource(), bytes.Contains(data, []byte(`"private"`)))
	doc, err := jsondoc.Parse(path, data, m.rules)
	if err != nil {
		if strings.HasSuffix(path, ".clj") {
			diag.From(err).WithHint(`a manifest is needed, and "ptc init DIR" makes one; to evaluate the file alone, use "ptc repl %s"`, path)
		}
		return nil, err
	}
	m.read(doc.Root(), ceilings)
	if err := doc.Err(); err != nil {
		d := diag.From(err)
		d.Private = m.Providers.Private
		if doc.Root().Get("install").Present() {
			// Its line is not shown, since it may hold a credential.
			d.At(fault.Place{}).WithHint("%s is a host document, which goes after --host-config", path)
		}
		return nil, err
	}
	return m, nil
}

// ReadUnhosted is Read and ReadFiles for a caller that has no host document, and so takes any limit.
func ReadUnhosted(path string) (*Manifest, error) {
	var highest limits.Set
	for l := range limits.All() {
		_, highest[l] = l.Range()
	}
	m, err := Read(path, highest)
	if err != nil {
		return nil, err
	}
	return m, m.ReadFiles()
}

func applicationRules(source *diag.Source, secret bool) jsondoc.Rules {
	return jsondoc.Rules{
		Source: source, Secret: secret, Syntax: diag.InvalidJSON, Duplicate: diag.DuplicateProperty,
		Limit: diag.DocumentLimitExceeded, Missing: diag.RequiredPropertyMissing, Invalid: diag.SchemaViolation,
	}
}

func unreadableManifest(path string, err error) error {
	d := diag.New(diag.ApplicationUnavailable, "%v", err).In(diag.ManifestSource())
	switch inside := strings.TrimSuffix(path, "/") + "/ptc.json"; {
	case errors.Is(err, jsondoc.ErrTooLarge):
		d.Code = diag.DocumentLimitExceeded
		d.WithHint(`a large input belongs in a file of its own: "input": {"path": FILE}`)
	case errors.Is(err, fs.ErrNotExist):
		d.Code = diag.ApplicationNotFound
		suggestFile(d, ".", path)
	case exists(inside):
		d.WithHint("did you mean %s?", inside)
	}
	return d
}

func (m *Manifest) read(root jsondoc.Node, ceilings limits.Set) {
	m.root = root.Object("$schema", "version", "workflow", "input", "missions", "contracts", "providers", "limits", "events", "labels")
	root = m.root
	root.Get("$schema").Text(1, 2048)
	root.Need("version").Int(1, 1)

	workflow := root.Need("workflow").Object("components", "entry")
	m.Workflow.readComponents(workflow.Need("components"))
	entry := workflow.Need("entry")
	m.Entry = entry.Match(`a namespace, "/" and the name of a function, in lower case, such as "main/run"`, isEntry)
	m.EntryAt = m.visible(entry.Place())

	input := root.Need("input").Object("value", "path")
	if input.Present() && input.Get("value").Present() == input.Get("path").Present() {
		input.Fail(`must be either {"value": OBJECT} or {"path": FILE}`)
	}
	m.input.value, m.input.file = input.Get("value").RawObject(), readFile(input.Get("path"))

	contracts := root.Get("contracts").Object("input_schema", "result_schema")
	m.InputContract.file = readPath(contracts.Get("input_schema"))
	m.ResultContract.file = readPath(contracts.Get("result_schema"))

	providers := root.Get("providers").Object("workflow", "mission")
	m.Providers.Workflow, m.Providers.Mission = readSelections(providers.Get("workflow")), readSelections(providers.Get("mission"))
	for name, mission := range root.Get("missions").Members(maxMissions) {
		m.Missions = append(m.Missions, m.readMission(name, mission))
	}
	slices.SortFunc(m.Missions, func(a, b Environment) int { return cmp.Compare(a.Name, b.Name) })

	events := root.Get("events").Object("policy", "run_id", "trace_id")
	m.Providers.Private = events.Get("policy").OneOf("normal", "private") == "private"
	m.RunID, m.TraceID = events.Get("run_id").Text(1, 256), events.Get("trace_id").Text(1, 256)
	m.Labels = readLabels(root.Get("labels"))
	m.Name = root.Get("labels").Get("name").Text(0, 256)
	m.Providers.Limits = readLimits(root.Get("limits"), ceilings)
}

// visible returns p if its line may be shown, and else no place.
func (m *Manifest) visible(p fault.Place) fault.Place {
	if m.rules.Secret {
		return fault.Place{}
	}
	return p
}

func isEntry(s string) bool {
	namespace, name, _ := strings.Cut(s, "/")
	return bundle.IsID(namespace) && jsondoc.IsWord(name, jsondoc.Lower, jsondoc.Lower+jsondoc.Digits+"._?!-", 128)
}

func readFile(n jsondoc.Node) file { return file{n.File(), n.Place()} }

func readPath(n jsondoc.Node) file { return readFile(n.Object("path").Need("path")) }

func (e *Environment) readComponents(list jsondoc.Node) {
	var ids []string
	for _, n := range list.Items(maxComponents) {
		var id jsondoc.Node
		if id = n.Get("library"); id.Present() {
			n.Object("library")
			e.libraries = append(e.libraries, id.ID())
			if _, err := bundle.Libraries(id.ID()); err != nil {
				id.Fail("is not a shipped library").WithHint("%s", diag.From(err).Why.Hint).Path = nil
			}
		} else {
			id = n.Object("id", "path", "dependencies", "library").Need("id")
			c := local{id: id.ID(), file: readFile(n.Need("path"))}
			for _, dependency := range n.Get("dependencies").Items(maxComponents) {
				c.dependencies = append(c.dependencies, dependency.ID())
			}
			e.local = append(e.local, c)
		}
		if slices.Contains(ids, id.ID()) {
			id.Fail("repeats %q; each component of an environment has its own", id.ID()).Path = nil
		}
		ids = append(ids, id.ID())
	}
}

func readSelections(list jsondoc.Node) (selections []Selection) {
	for _, n := range list.Items(maxProviders) {
		name := n.Object("name", "config").Need("name")
		if selects(selections, name.ID()) {
			name.Fail("repeats %q", name.ID())
		}
		selections = append(selections, Selection{Name: name.ID(), Config: n.Get("config").RawObject()})
	}
	return selections
}

func selects(selections []Selection, alias string) bool {
	return slices.ContainsFunc(selections, func(s Selection) bool { return s.Name == alias })
}

func (m *Manifest) readMission(name string, n jsondoc.Node) Environment {
	if !bundle.IsID(name) {
		n.Fail("must be called by %s", bundle.IDRule)
	}
	n = n.Object("components", "data", "providers")
	e := Environment{Name: name, Data: n.Get("data").RawObject()}
	e.readComponents(n.Get("components"))
	for _, item := range n.Get("providers").Items(maxProviders) {
		alias := item.ID()
		if slices.Contains(e.Providers, alias) {
			item.Fail("repeats %q", alias)
		} else if !selects(m.Providers.Mission, alias) {
			item.Fail("is not selected").WithHint(`add "providers": {"mission": [{"name": %q}]} at the top level`, alias)
		}
		e.Providers = append(e.Providers, alias)
	}
	return e
}

func readLabels(n jsondoc.Node) []byte {
	n = n.Object("name", "model", "provider", "tags")
	fingerprint := func(key string) canon.Member {
		text := n.Get(key).Match(`up to 256 letters, digits and "._:/@+-", starting with a letter or digit`, func(s string) bool {
			return jsondoc.IsWord(s, jsondoc.Alphanumeric, jsondoc.Alphanumeric+"._:/@+-", 256)
		})
		if text != "" && !canon.IsDigest(text) {
			text = canon.Digest([]byte(text))
		}
		return canon.Some(key, text)
	}
	tags := n.Get("tags").Object("environment", "mode", "stage", "suite")
	tag := func(key string, choices ...string) canon.Member {
		return canon.Some(key, tags.Get(key).OneOf(choices...))
	}
	return canon.Object(fingerprint("name"), fingerprint("model"), fingerprint("provider"), canon.Raw("tags", canon.Object(
		tag("environment", "development", "test", "staging", "production"),
		tag("mode", "agent", "deterministic", "direct", "wrapper", "repl"),
		tag("stage", "started", "planning", "executing", "validating", "completed", "failed"),
		tag("suite", "unit", "integration", "e2e", "conformance", "privacy"),
	)).If(tags.Present()))
}

// Asks reports whether the manifest sets a limit.
func (m *Manifest) Asks(l limits.Limit) bool { return m.root.Get("limits").Get(l.String()).Present() }

func readLimits(n jsondoc.Node, ceilings limits.Set) limits.Set {
	var asked limits.Set
	asked.Read(n, false)
	for l := range limits.All() {
		if asked[l] > ceilings[l] {
			n.Get(l.String()).FailAs(diag.InstalledLimitExceeded, "is %d, and the ceiling is %d", asked[l], ceilings[l]).
				WithHint(`ask for less, or raise the ceiling under "limits" in a host document (--host-config)`)
		}
	}
	return limits.Enforced(ceilings, asked)
}

// Environments returns the workflow and then the missions.
func (m *Manifest) Environments() []*Environment {
	all := []*Environment{&m.Workflow}
	for i := range m.Missions {
		all = append(all, &m.Missions[i])
	}
	return all
}
