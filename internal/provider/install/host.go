// Package install is the host document, and the way from it to running providers.
//
// The document installs providers under aliases; a manifest selects some, and
// may only narrow them. Each step does more than the last, so that a fault is
// found with the least activity:
//
//	doc, err := install.Load(path)         // reads one file
//	plan, err := doc.Select(request)       // touches nothing; all that validate does
//	set, err := plan.Prepare(ctx, options) // local checks, credentials, OAuth; may wait for a person
//	defer set.Close()
//	providers, err := set.Acquire(ctx)     // for each run; the first starts the providers
//
// Every error is a *diag.Diagnostic, or the error of a context that has ended.
//
// All that differs between kinds of provider is a row of the table in source.go.
// The row's function reads an installation and returns a driver. The driver
// narrows that by a manifest's config into a recipe, which opens the provider.
package install

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
)

const (
	maxDocumentBytes = 1_000_000
	maxAliases       = 128
	maxCredentials   = 128
	maxPathBytes     = 4096
)

// A Document is a checked host document. It never changes. A nil *Document is
// the lack of one: it installs nothing, and has the standard ceilings.
type Document struct {
	folder      string
	install     map[string]*installation
	credentials map[string]credential
	ceilings    limits.Set
	recorded    map[string]record.Chance
}

// An Installation is what may be said in public of an alias: a row of ptc models.
type Installation struct {
	Alias        string        `json:"alias"`
	Source       string        `json:"source"`
	Revision     string        `json:"installation_revision"`
	DataClass    DataClass     `json:"data_class"`
	AcceptsData  []DataClass   `json:"accepts_data"`
	Destinations []Destination `json:"destinations"`
	Selector     string        `json:"model_selector,omitempty"` // of a model, if it may be shown
}

type installation struct {
	Installation
	driver
	model bool
}

// A DataClass says how freely data may travel.
type DataClass string

// The data classes.
const (
	Normal  DataClass = "normal"
	Private DataClass = "private_inspection"
)

// A Destination is one of a manifest's two lists of providers.
type Destination string

// The destinations.
const (
	Workflow Destination = "workflow"
	Mission  Destination = "mission"
)

// Load reads and checks a host document. It opens no other file.
func Load(path string) (*Document, error) {
	data, err := jsondoc.ReadFile(path, maxDocumentBytes)
	var folder jsondoc.Folder
	if err == nil {
		folder, err = jsondoc.FolderOf(path)
	}
	if err != nil {
		return nil, diag.New(diag.HostUnavailable, "%v", err).In(diag.HostSource())
	}
	doc, err := jsondoc.Parse(filepath.Base(path), data, jsondoc.Rules{
		Source: diag.HostSource(), Secret: true,
		Syntax: diag.HostInvalid, Limit: diag.HostInvalid,
		Duplicate: diag.HostSchemaInvalid, Missing: diag.HostSchemaInvalid, Invalid: diag.HostSchemaInvalid,
	})
	if err != nil {
		return nil, err
	}
	d := &Document{folder: string(folder), ceilings: limits.Ceilings()}
	root := doc.Root().Object("$schema", "install", "credentials", "limits", "recorded", "runtime")
	root.Get("$schema").Text(1, 2048)
	root.Get("runtime").Object("stdio_launcher").Get("stdio_launcher").Text(1, maxPathBytes)
	d.credentials = readNamed(root.Get("credentials"), maxCredentials, func(_ string, n jsondoc.Node) credential { return d.readCredential(n) })
	d.install = readNamed(root.Need("install"), maxAliases, d.readInstallation)
	d.recorded = readNamed(root.Get("recorded"), MaxRecorded, readChance)
	if err := doc.Err(); err != nil {
		return nil, err
	}
	d.ceilings.Read(root.Get("limits"), true)
	if err := doc.Err(); err != nil {
		diag.From(err).Code = diag.InstalledLimitInvalid
		return nil, err
	}
	return d, nil
}

// Ceilings returns the most that a manifest may ask for, and the host's own limits.
func (d *Document) Ceilings() limits.Set {
	if d == nil {
		return limits.Ceilings()
	}
	return d.ceilings
}

// Installations returns every installation, by alias.
func (d *Document) Installations() []Installation {
	rows := []Installation{}
	for _, in := range d.sorted() {
		rows = append(rows, in.Installation)
	}
	return rows
}

func (d *Document) sorted() []*installation {
	if d == nil {
		return nil
	}
	var all []*installation
	for _, alias := range slices.Sorted(maps.Keys(d.install)) {
		all = append(all, d.install[alias])
	}
	return all
}

func (d *Document) readInstallation(alias string, n jsondoc.Node) *installation {
	src, ok := findSource(n.Need("source"))
	if !ok {
		return nil
	}
	n = n.Object(src.allKeys()...)
	revision := n.Get("installation_revision")
	if !revision.Present() {
		n.FailAs(diag.InstallationRevisionMissing, "has no installation_revision").
			WithHint(`add "installation_revision": "r1", and change it whenever the installation changes`)
	}
	in := &installation{model: src.model, Installation: Installation{
		Alias: alias, Source: src.name, Revision: revision.ID(), Destinations: src.destinations,
		DataClass: src.class, AcceptsData: []DataClass{Normal, Private},
	}}
	if src.class == "" {
		in.DataClass = or(n.Get("data_class"), Normal, dataClass)
		in.AcceptsData = or(n.Get("accepts_data"), []DataClass{Normal}, func(n jsondoc.Node) []DataClass {
			return slices.Sorted(slices.Values(distinct(n, 1, 2, dataClass)))
		})
	}
	in.driver = src.read(d, n)
	in.Selector = in.selector
	return in
}

func dataClass(n jsondoc.Node) DataClass {
	return DataClass(n.OneOf(string(Normal), string(Private)))
}
