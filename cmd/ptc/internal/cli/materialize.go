package cli

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/safefile"
)

const (
	maxCandidateBytes = 1 << 20
	descriptorName    = "descriptor.json"
)

func materializeCommand() command {
	return command{
		name:     "materialize",
		operands: "MANIFEST",
		summary:  "Judge new source for a component, and write it as an override",
		about: "It needs --workflow or --target-mission, and --source or --from-result. If the four\n" +
			"gates pass, DIR gets candidate.clj and descriptor.json. Nothing runs, and nothing is installed.",
		flags: []flag{
			{name: "workflow", help: "The component is the workflow's"},
			{name: "target-mission", value: "NAME", help: "The component is this mission's"},
			{name: "component", value: "ID", required: true, help: "The component to replace"},
			{name: "out", value: "DIR", required: true, help: "A new, owner-only folder"},
			{name: "source", value: "FILE", help: "The new source"},
			{name: "from-result", value: "FILE", help: "A run's result that holds the new source"},
			{name: "result-pointer", value: "POINTER", mayBeEmpty: true, help: "The JSON Pointer of the source in --from-result"},
			{name: "origin-run-id", value: "ID", help: "Record the run that wrote the source"},
			{name: "origin-prompt-hash", value: "HASH", help: "Record its prompt, as sha256:HEX"},
			{name: "origin-authored-at", value: "TIME", help: "Record when, in UTC: 2026-03-01T10:00:00Z"},
			{name: "accept-widened-effect", help: "Pass G3 although an export gains a tool or an effect"},
		},
		exclusive: [][]string{{"workflow", "target-mission"}, {"source", "from-result"}},
		run:       materialize,
	}
}

func materialize(ctx context.Context, c *call) error {
	switch {
	case !c.has("workflow") && !c.has("target-mission"):
		return c.command.misuse("--workflow or --target-mission NAME is required")
	case !c.has("source") && !c.has("from-result"):
		return c.command.misuse("--source FILE or --from-result FILE is required")
	case c.has("from-result") != c.has("result-pointer"):
		return c.command.misuse("--from-result and --result-pointer go together")
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	err := c.promote(ctx)
	if err == nil || errors.Is(err, exitStatus(1)) || diag.From(err).Code == diag.InvalidArguments {
		return err
	}
	d := diag.From(err)
	d.Private = false // nothing has run
	c.explain(d)
	return exitStatus(1)
}

func (c *call) promote(ctx context.Context) error {
	base, entry, err := c.baseComponents()
	if err != nil {
		return err
	}
	o, err := c.candidate(base)
	if err != nil {
		return err
	}
	descriptor, err := canonical(o)
	if err != nil {
		return err
	}
	var verdict error
	out, err := safefile.Check(c.flag("out"))
	if err == nil {
		files := []safefile.File{{Name: o.Path, Data: []byte(o.Source)}, {Name: descriptorName, Data: descriptor}}
		err = out.WriteFolder(files, func(staged string) bool {
			verdict = c.gate(ctx, filepath.Join(staged, descriptorName), base, entry)
			return verdict == nil
		})
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return diag.New(diag.DestinationExists, "%v", err)
	case err != nil:
		return diag.New(diag.InvalidDestination, "%v", err)
	}
	return verdict
}

// baseComponents returns the target's components, and its entry if it has one.
func (c *call) baseComponents() (base []bundle.Component, entry string, err error) {
	path := c.configure(c.operands[0]).Manifest
	if c.projectErr != nil {
		return nil, "", c.projectErr
	}
	m, err := manifest.ReadUnhosted(path)
	if err != nil {
		return nil, "", err
	}
	if c.has("workflow") {
		return m.Workflow.Components, m.Entry, nil
	}
	var names []string
	for _, mission := range m.Missions {
		names = append(names, mission.Name)
		if mission.Name == c.flag("target-mission") {
			return mission.Components, "", nil
		}
	}
	return nil, "", diag.New(diag.OverrideInvalid, "the manifest has no mission %q", c.flag("target-mission")).WithHint("its missions are %q", names)
}

func (c *call) candidate(base []bundle.Component) (*bundle.Override, error) {
	ids := make([]string, len(base))
	for i, component := range base {
		ids[i] = component.ID
	}
	i := slices.Index(ids, c.flag("component"))
	if i < 0 {
		return nil, diag.New(diag.OverrideInvalid, "the target has no component %q", c.flag("component")).WithHint("its components are %q", ids)
	}
	source, err := c.candidateSource()
	if err != nil {
		return nil, err
	}
	o := bundle.NewOverride(c.flag("target-mission"), base[i], source)
	o.Provenance = bundle.Provenance{RunID: c.flag("origin-run-id"), PromptHash: c.flag("origin-prompt-hash"), AuthoredAt: c.flag("origin-authored-at")}
	if c.has("accept-widened-effect") {
		o.Provenance.AcceptWidenedEffect = new(true)
	}
	return o, nil
}

func (c *call) candidateSource() (string, error) {
	const invalid = diag.OverrideInvalid
	path := c.flag("source") + c.flag("from-result") // one is empty
	data, err := jsondoc.ReadFile(path, maxCandidateBytes)
	if err != nil {
		return "", diag.New(invalid, "%v", err)
	}
	if c.has("source") {
		return string(data), nil
	}
	doc, err := jsondoc.Parse(path, data, jsondoc.Rules{Secret: true, Syntax: invalid, Duplicate: invalid, Limit: invalid, Missing: invalid, Invalid: invalid})
	if err != nil {
		return "", err
	}
	pointer := c.flag("result-pointer")
	if pointer != "" && pointer[0] != '/' {
		return "", c.command.misuse(`--result-pointer must start with "/", or be "" for the whole result`)
	}
	if strings.Count(pointer, "~") != strings.Count(pointer, "~0")+strings.Count(pointer, "~1") {
		return "", c.command.misuse(`--result-pointer must write "~" as "~0", and a "/" in a key as "~1"`)
	}
	return doc.Root().Follow(pointer).Text(1, maxCandidateBytes), doc.Err()
}

// gate judges the staged candidate through its descriptor, which is the way a run would take.
func (c *call) gate(ctx context.Context, descriptor string, base []bundle.Component, entry string) error {
	o, err := manifest.ReadOverride(descriptor)
	if err != nil {
		if d := diag.From(err); d.Path != nil && *d.Path == "/provenance" {
			flags := strings.NewReplacer("provenance.run_id", "--origin-run-id",
				"provenance.prompt_hash", "--origin-prompt-hash", "provenance.authored_at", "--origin-authored-at")
			return c.command.misuse("%s", flags.Replace(d.Why.Message))
		}
		return err
	}
	report, err := bundle.Gate(ctx, base, entry, o)
	if err != nil {
		return diag.From(err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	err = c.print("%s", report)
	switch {
	case err != nil || report.Passed():
		return err
	case report.Err != nil:
		return diag.From(report.Err)
	}
	return exitStatus(1)
}
