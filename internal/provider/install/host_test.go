package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}

const (
	secret = "sk-canary-771"

	// Installations, less their closing brace.
	model    = `{"source":"llm","installation_revision":"r1","model":"openai:m","credential":"key"`
	replayed = `{"source":"llm_replay","installation_revision":"r1","fixtures":"f.jsonl"`
	server   = `{"source":"mcp","installation_revision":"r1"`

	tools = `,"tools":{"big":{"as":"t.big","effect":"read","model_visible":true},"env":{"as":"t.env","effect":"read"},"exit":{"as":"t.exit","effect":"write"}}`
	stdio = `,"transport":{"type":"stdio","command":"ptc-no-such-command"}`
	oauth = `{"installation_id":"i","issuer":"ISSUER","scope_ceiling":["read"],"client":{"registration":"pre_registered","client_id":"c",` +
		`"token_endpoint_auth_method":"client_secret_basic","client_secret_binding":"key","loopback_redirect":{"host":"127.0.0.1","path":"/back"}}}`
)

// hosting returns a document with these members of install, and the credential "key".
func hosting(install string) string {
	return `{"credentials":{"key":{"literal":"` + secret + `"}},"install":{` + install + `}}`
}

// save writes files, as name and text in turn, to a new folder, and returns the path of the first.
func save(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, files[0])
}

func load(t *testing.T, text string, files ...string) *Document {
	t.Helper()
	d, err := Load(save(t, append([]string{"host.json", text}, files...)...))
	if err != nil {
		t.Fatal(diag.From(err).Explain(true))
	}
	return d
}

// selecting reads each selection as "ALIAS[ CONFIG]".
func selecting(entries ...string) (all []manifest.Selection) {
	for _, entry := range entries {
		name, config, _ := strings.Cut(entry, " ")
		all = append(all, manifest.Selection{Name: name, Config: []byte(config)})
	}
	return all
}

func plan(t *testing.T, d *Document, r manifest.Request) *Plan {
	t.Helper()
	r.Limits = limits.Defaults()
	p, err := d.Select(r)
	if err != nil {
		t.Fatal(diag.From(err).Explain(true))
	}
	return p
}

func wantFault(t *testing.T, err error, code diag.Code, part string) {
	t.Helper()
	if err == nil {
		t.Errorf("no fault; want %s: …%s…", code, part)
		return
	}
	d := diag.From(err)
	if text := d.Error() + "\n" + d.Explain(true); d.Code != code || !strings.Contains(text, part) || strings.Contains(text, "canary") {
		t.Errorf("got %s\nwant %s: …%s…", text, code, part)
	}
}

func wantJSON(t *testing.T, got any, parts ...string) {
	t.Helper()
	text, err := json.Marshal(got)
	for _, part := range parts {
		if err != nil || !strings.Contains(string(text), part) || strings.Contains(string(text), "canary") {
			t.Errorf("got %s (%v)\nwant …%s…", text, err, part)
		}
	}
}

type badDocument struct {
	text string
	code diag.Code
	part string
}

// offSchema lists documents whose faults the JSON Schema must find too.
func offSchema() []badDocument {
	const bad = diag.HostSchemaInvalid
	one := func(installation string) string { return hosting(`"m":` + installation + "}") }
	via := func(transport string) string { return one(server + tools + `,"transport":{` + transport + `}`) }
	const web = `"type":"streamable_http","endpoint":"https://h/mcp"`
	oauth := strings.Replace(oauth, "ISSUER", "https://i", 1)
	return []badDocument{
		{`[]`, bad, "must be an object"},
		{hosting(`"M":` + model + "}"), bad, "install.M must have as its key a name"},
		{one(`{"source":"other"`), bad, "one of: llm"},
		{one(strings.Replace(model, `"installation_revision":"r1",`, "", 1)), diag.InstallationRevisionMissing, "install.m has no"},
		{one(model + `,"cach":true`), bad, `did you mean "cache"`},
		{one(model + `,"cache":null`), bad, "null never stands"},
		{one(model + `,"params":{"temperature":2.5}`), bad, "install.m.params.temperature must be a number from 0 to 2"},
		{one(model + `,"ceilings":{"max_request_bytes":1048577}`), bad, "from 1 to 1048576"},
		{one(model + `,"accepts_data":[]`), bad, "must not be empty"},
		{one(model + `,"accepts_data":["normal","normal"]`), bad, "repeats"},
		{one(replayed + `,"credential":"key"`), bad, "unknown key"},
		{one(server + stdio + `,"tools":{}`), bad, "at least one tool"},
		{one(server + stdio + `,"tools":{"a":{"as":"a"}}`), bad, "effect is required"},
		{via(`"type":"stdio","command":"c","env":{"PATH":{"binding":"key"}}`), bad, "cannot be bound"},
		{via(`"type":"stdio","command":"c","env":{"A":"` + secret + `"}`), bad, "must be an object"},
		{via(`"type":"streamable_http","endpoint":"http://h/?canary"`), bad, "https URL"},
		{via(web + `,"auth":[{"scheme":"api_key","binding":"key"}]`), bad, "header is required"},
		{via(web + `,"auth":[{"scheme":"bearer","binding":"key"}],"oauth":` + oauth), bad, "not both"},
		{via(web + `,"oauth":` + strings.Replace(oauth, `"client_secret_basic"`, `"none"`, 1)), bad, "client_secret_binding needs"},
		{strings.Replace(one(model), `"literal"`, `"env":"A","literal"`, 1), bad, "exactly one of"},
		{via(web + `,"oauth":` + oauth[:strings.Index(oauth, `"client":`)] + `"client":{"registration":"pre_registered","client_id":"c"}}`), bad, "exactly one of loopback_redirect"},
		{`{"limits":{"protocol_errors":0},` + one(model)[1:], diag.InstalledLimitInvalid, "limits.protocol_errors"},
		{`{"limits":{"local_preflight_timeout_ms":99},` + one(model)[1:], diag.InstalledLimitInvalid, "from 100 to 30000"},
	}
}

func TestLoadFaults(t *testing.T) {
	const bad = diag.HostSchemaInvalid
	web := func(auth string) string {
		return hosting(`"m":` + server + tools + `,"transport":{"type":"streamable_http","endpoint":"https://h","auth":[` + auth + `]}}`)
	}
	for _, row := range append(offSchema(), []badDocument{
		{hosting(`"m":` + model + ",}"), diag.HostInvalid, "host.json:1:"},
		{strings.Repeat(" ", maxDocumentBytes+1), diag.HostUnavailable, "too large"},
		{hosting(`"m":` + model + `},"m":` + model + "}"), bad, `repeats the key "m"`},
		{hosting(`"m":` + strings.Replace(model, `"key"`, `"`+secret+`"`, 1) + "}"), diag.HostInvalid, "names no entry of credentials"},
		{hosting(`"m":` + server + stdio + strings.Replace(tools, "t.env", "t.big", 1) + "}"), bad, "earlier tool"},
		{hosting(`"m":` + server + stdio + tools + `,"snapshot_identity":{"tool":"exit","field":"f"}}`), bad, "whose effect is read"},
		{web(`{"scheme":"api_key","binding":"key","header":"Mcp-Name"}`), bad, "a header name"},
		{web(`{"scheme":"bearer","binding":"key"},{"scheme":"basic","binding":"key"}`), bad, "as an earlier entry does"},
	}...) {
		_, err := Load(save(t, "host.json", row.text))
		wantFault(t, err, row.code, row.part)
	}
}

func TestInstallationsAndCeilings(t *testing.T) {
	d := load(t, "\ufeff"+`{"$schema":"s","limits":{"protocol_errors":9},`+hosting(`"z":` + model + `},"a":` + server + stdio + tools + `,"data_class":"private_inspection"}`)[1:])
	wantJSON(t, d.Installations(),
		`[{"alias":"a","source":"mcp","installation_revision":"r1","data_class":"private_inspection","accepts_data":["normal"],"destinations":["mission"]},{"alias":"z"`)
	if got := d.Ceilings()[limits.ProtocolErrors]; got != 9 {
		t.Errorf("protocol_errors is %d", got)
	}
}

func TestSelect(t *testing.T) {
	d := load(t, hosting(`"m":`+model+`},"r":`+replayed+`,"accepts_data":["private_inspection","normal"]},"t":`+server+stdio+tools+`},`+
		`"p":`+replayed+`,"data_class":"private_inspection","accepts_data":["private_inspection"]}`))
	const bad = diag.SelectionInvalid
	for _, row := range []struct {
		manifest.Request
		code diag.Code
		part string
	}{
		{manifest.Request{Workflow: selecting("x")}, diag.ProviderUnknown, "it installs m, p, r, t"},
		{manifest.Request{Mission: selecting("m")}, diag.PlacementDenied, "move it to providers.workflow"},
		{manifest.Request{Workflow: selecting(`m {"max_request_bytes":1000001}`)}, bad, "providers.workflow[0].config.max_request_bytes is 1000001, and the ceiling is 1000000"},
		{manifest.Request{Workflow: selecting(`m {"model":"other"}`)}, bad, `unknown key "model"`},
		{manifest.Request{Workflow: selecting(`r {"max_entries":1}`)}, bad, "unknown key"},
		{manifest.Request{Workflow: selecting(`m {"default":true}`, `r {"default":true}`)}, bad, "both be the default"},
		{manifest.Request{Mission: selecting("t")}, bad, "allow is required, because t.exit can write"},
		{manifest.Request{Mission: selecting(`t {"allow":["big"]}`)}, bad, "[t.big t.env t.exit]"},
		{manifest.Request{Mission: selecting(`t {"allow":["t.env"],"model_visible":["t.big"]}`)}, bad, "model_visible[0]"},
		{manifest.Request{Workflow: selecting("m"), Private: true}, diag.DataPolicyDenied, "provider/m/"},
		{manifest.Request{Workflow: selecting("m", "p")}, diag.DataPolicyDenied, "provider/m/"},
	} {
		row.Limits = limits.Defaults()
		_, err := d.Select(row.Request)
		wantFault(t, err, row.code, row.part)
	}
	_, err := (*Document)(nil).Select(manifest.Request{Workflow: selecting("m")})
	wantFault(t, err, diag.ProviderUnknown, "--host-config")

	if !plan(t, d, manifest.Request{Workflow: selecting("r", "p")}).Private() || plan(t, d, manifest.Request{Workflow: selecting("r")}).Private() {
		t.Error("a run must be private exactly when a selected provider is")
	}
	wantJSON(t, plan(t, d, manifest.Request{Workflow: selecting("m"), Mission: selecting(`t {"allow":["t.env","t.big"],"timeout_ms":7}`)}).Declarations(),
		`"config":{"default":false,"max_request_bytes":262144,"max_response_bytes":1000000}`,
		`"config":{"allow":["t.big","t.env"],"max_result_bytes":1000000,"model_visible":["t.big"],"timeout_ms":7}`)
}
