package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	fixtures "github.com/ptc/ptc/internal/provider/fixture"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/safefile"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/internal/wording"
)

// HostName is the name of the host document among the files of Offline.
const HostName = "ptc-host.json"

// An Export is the files that stand in for a run's providers.
type Export struct {
	Files   []safefile.File
	Answers int
	// LeftOut counts the calls whose ending no fixture can say: a model's failure, or no answer in time.
	LeftOut int
	// Unrepeatable says that the run read the clock or drew random numbers, and the files do not have all of that.
	Unrepeatable bool
}

// Rekeyed returns run with the hashes by which this release finds fixtures. A record of
// the first release lacks them, and only a replay can supply them: false says that none could.
func Rekeyed(ctx context.Context, run *saved.Run) (*saved.Run, bool) {
	if !slices.ContainsFunc(run.Steps, isCall) || !ofFirstRelease(run) {
		return run, true
	}
	if Flaw(run) == nil {
		restated, now, book, err := restate(ctx, run, "")
		if err == nil && compare(restated, now, book.Shown).first == nil {
			return restated, true
		}
	}
	return run, !slices.ContainsFunc(run.Steps, func(s *saved.Step) bool { return s.Turn > 0 })
}

func keyIn(book *wording.Book, request []byte) string {
	key, _ := fixtures.Key(wording.With(context.Background(), book), request) // it was read from JSON
	return key
}

// Fixtures returns one llm_replay file, with no name, that holds the replies of all the run's models.
func Fixtures(run *saved.Run) (*Export, error) {
	var sheet fixtures.Sheet
	e, asked := new(Export), map[string]string{}
	for _, s := range run.Steps {
		if s.Kind != saved.KindModel {
			continue
		}
		// Each alias reads a file from its start, so two would get the same reply.
		if alias, ok := asked[string(canonical(s.Call.Arguments))]; ok && alias != s.Call.Alias {
			return nil, diag.New(diag.ExportRefused, "the models %s and %s got the same request, so one file cannot serve both", alias, s.Call.Alias).
				WithHint("--out-dir writes a file for each")
		}
		asked[string(canonical(s.Call.Arguments))] = s.Call.Alias
		e.add(&sheet, run, s)
	}
	if e.Answers == 0 {
		return nil, noReplies(run)
	}
	recorded, whole := chanceOf(run)
	e.Unrepeatable = len(recorded) > 0 || !whole
	return e, e.file("", &sheet)
}

// chanceOf returns the times and seeds that the run's evaluations got, as many as a host document takes.
func chanceOf(run *saved.Run) (recorded []canon.Member, whole bool) {
	room, whole := install.MaxRecorded, true
	for _, s := range run.Steps {
		e := s.Evaluation
		if e == nil || e.Clock == nil && e.Seed == "" {
			continue
		}
		if room == 0 {
			return recorded, false
		}
		kept := e.Clock[:min(len(e.Clock), room)]
		room -= max(len(kept), 1)
		whole = whole && len(kept) == len(e.Clock)
		text, _ := json.Marshal(record.Chance{Clock: kept, Seed: e.Seed}) // it was read from JSON
		recorded = append(recorded, canon.Raw(s.ID, text))
	}
	return recorded, whole
}

func noReplies(run *saved.Run) error {
	return diag.New(diag.RecordUnavailable, "no model gave a reply in the run %s", run.RunID)
}

func (e *Export) add(sheet *fixtures.Sheet, run *saved.Run, s *saved.Step) {
	switch value, failure := toolgate.ReadEnvelope(s.Call.Result); {
	case s.Kind == saved.KindModel && failure == nil:
		exchange := cmp.Or(s.Call.Exchange, new(record.ModelExchange))
		hash := sheet.Add(canonical(s.Call.Arguments), exchange.RequestHash, value)
		if exchange.Unchecked || ofFirstRelease(run) {
			sheet.MarkUnchecked(hash)
		}
	case s.Kind == saved.KindTool && (failure == nil || failure.Kind == toolgate.ProviderError):
		sheet.Add(fixtures.ToolRequest(s.Name, canonical(s.Call.Arguments)), "", s.Call.Result)
	default:
		e.LeftOut++
		return
	}
	e.Answers++
}

func (e *Export) file(name string, sheet *fixtures.Sheet) error {
	text, err := sheet.Text()
	if err != nil {
		return diag.New(diag.ExportRefused, "%v", err).WithHint(`"ptc replay check" has no such limit`)
	}
	e.Files = append(e.Files, safefile.File{Name: name, Data: text})
	return nil
}

// Offline returns a host document that installs fixtures under every alias
// of the run, models and tools alike, and a file for each.
func Offline(run *saved.Run) (*Export, error) {
	if run.Origin == nil {
		return nil, flawSoFar(run)
	}
	if run.Providers == nil {
		return nil, diag.New(diag.ExportRefused, "the run %s has no provider to stand in for", run.RunID)
	}
	e, installs := new(Export), map[string][]byte{}
	for _, p := range run.Providers {
		if installs[p.Alias] != nil {
			return nil, diag.New(diag.ExportRefused, "the run selects %s twice", p.Alias)
		}
		var err error
		if installs[p.Alias], err = e.install(run, &p); err != nil {
			return nil, err
		}
	}
	var aliases, ceilings []canon.Member
	for alias, install := range installs {
		aliases = append(aliases, canon.Raw(alias, install))
	}
	defaults := limits.Defaults()
	for l := range limits.All() {
		n, known := run.Origin.Limits[l.String()]
		ceilings = append(ceilings, canon.Int(l.String(), n).If(known && n != defaults[l]))
	}
	recorded, whole := chanceOf(run)
	e.Unrepeatable = !whole
	doc := jsontext.Value(canon.Object(
		canon.Raw("install", canon.Object(aliases...)), canon.Raw("limits", canon.Object(ceilings...)),
		canon.Raw("recorded", canon.Object(recorded...)).If(recorded != nil),
	))
	err := doc.Indent(jsontext.WithIndent("  "))
	e.Files = append(e.Files, safefile.File{Name: HostName, Data: append(doc, '\n')})
	return e, err
}

// install adds the fixtures of one provider, and returns its installation.
func (e *Export) install(run *saved.Run, p *record.Provider) ([]byte, error) {
	var sheet fixtures.Sheet
	for _, s := range run.Steps {
		if served(p, s) {
			e.add(&sheet, run, s)
		}
	}
	members := []canon.Member{canon.Text("installation_revision", "replay")}
	if run.Private { // whatever runs on these answers is private too
		members = append(members, canon.Text("data_class", string(install.Private)), canon.Raw("accepts_data", canon.Strings([]string{string(install.Private)})))
	}
	if p.Model {
		members = append(members, canon.Text("source", "llm_replay"),
			canon.Raw("ceilings", canon.Object(canon.Int("max_calls", p.MaxCalls))).If(p.MaxCalls > 0))
	} else {
		members = append(members, canon.Text("source", "tool_replay"), canon.Raw("tools", toolsJSON(run, p.Tools)))
	}
	switch {
	case sheet.Empty() && !p.Model:
		return canon.Object(members...), nil
	case sheet.Empty(): // a model's file needs an entry, and no model takes this request
		sheet.Add(canon.Object(), "", canon.Object(canon.Text("content", "")))
	}
	name := p.Alias + ".fixtures.jsonl"
	return canon.Object(append(members, canon.Text("fixtures", name))...), e.file(name, &sheet)
}

// served reports whether s is a call that p answered.
func served(p *record.Provider, s *saved.Step) bool {
	if !isCall(s) || p.Model != (s.Kind == saved.KindModel) {
		return false
	}
	return s.Call.Alias == p.Alias || !p.Model && slices.ContainsFunc(p.Tools, func(t provider.Capability) bool { return t.Name == s.Name })
}

func toolsJSON(run *saved.Run, tools []provider.Capability) []byte {
	var members []canon.Member
	for _, t := range tools {
		if !respelled(run, &t) {
			t.InputSchema = unhyphenated(t.InputSchema)
		}
		name := t.Name
		t.Name, t.Respelled = "", false // the one is the key, and a replayed tool is always the other
		text, _ := json.Marshal(t)      // it was read from JSON
		members = append(members, canon.Raw(name, text))
	}
	return canon.Object(members...)
}

// unhyphenated makes a schema say that it lists each property as the tool spells it, which tool_replay would otherwise guess at.
func unhyphenated(schema []byte) []byte {
	var keywords map[string]jsontext.Value
	if json.Unmarshal(schema, &keywords) != nil || keywords["properties"] == nil {
		return schema
	}
	keywords[contract.Hyphenated] = jsontext.Value("[]")
	schema, _ = json.Marshal(keywords, json.Deterministic(true)) // values that were just decoded
	return schema
}
