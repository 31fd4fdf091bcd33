package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/fixture"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/wait"
)

const hello = `{"messages":[{"role":"user","content":"Hi"}]}`

// child returns an installation, less its closing brace, of a real child process.
func child(mode mcptest.Mode) string {
	command, args := mcptest.Command(mode)
	return fmt.Sprintf(`%s%s,"ceilings":{"timeout_ms":30000},"transport":{"type":"stdio","command":%q,"args":[%q,%q],`+
		`"start_timeout_ms":60000,"grace_ms":20000,"env":{"TOKEN":{"binding":"key"}}}`, server, tools, command, args[0], args[1])
}

// echoModel returns an installation of a loopback model, which says the
// credential and the body it was sent, or else answers with status.
func echoModel(t *testing.T, status int) string {
	s := modeltest.Start(t, func(w http.ResponseWriter, r modeltest.Request) {
		said := r.Header.Get("Authorization") + "; " + strings.ReplaceAll(r.Body, `"`, "")
		modeltest.Raw(status, modeltest.Reply{Text: said}.Completion(r.N))(w, r)
	})
	return strings.Replace(model, "openai:m", "openai-compat:"+s.URL+"|m", 1)
}

func prepare(t *testing.T, p *Plan, o Options) *Set {
	t.Helper()
	s, err := p.Prepare(t.Context(), o)
	if err != nil {
		t.Fatal(diag.From(err).Explain(true))
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func acquire(t *testing.T, s *Set) []Acquired {
	t.Helper()
	all, err := s.Acquire(t.Context())
	if err != nil {
		t.Fatal(diag.From(err).Explain(true))
	}
	return all
}

func wantCall(t *testing.T, a Acquired, name, args, part string) {
	t.Helper()
	got := []byte("no such tool")
	for _, c := range a.Provider.Capabilities() {
		if c.Name != name {
			continue
		}
		var err error
		if got, err = c.Call(t.Context(), []byte(args)); err != nil {
			got = []byte(err.Error())
		}
	}
	if !strings.Contains(string(got), part) {
		t.Errorf("%s gave %s, want …%s…", name, got, part)
	}
}

func TestRunsShareASet(t *testing.T) {
	hash, _ := fixture.Hash([]byte(hello))
	d := load(t, hosting(`"m":`+echoModel(t, 200)+`,"params":{"temperature":0,"seed":0}},"r":`+replayed+`},"t":`+child(mcptest.Modern)+"}"),
		"f.jsonl", `{"schema_version":1,"request_hash":"`+hash+`","response":{"content":"once"}}`)
	s := prepare(t, plan(t, d, manifest.Request{Workflow: selecting(`r {"default":true}`, "m"), Mission: selecting(`t {"allow":["t.env","t.exit"]}`)}), Options{})
	first := acquire(t, s)
	if r, m, tool := first[0], first[1], first[2]; !r.Default || m.Default || !m.Model || tool.Model || tool.Destination != Mission {
		t.Errorf("acquired %+v", first)
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			all, err := s.Acquire(t.Context())
			if err != nil || all[2].Provider != first[2].Provider {
				t.Errorf("the server was not shared: %v", err)
				return
			}
			wantCall(t, all[0], provider.ModelRequest, hello, "once")
			wantCall(t, all[0], provider.ModelRequest, hello, "used up")
			wantCall(t, all[1], provider.ModelRequest, hello, "temperature:0,seed:0")
			wantCall(t, all[2], "t.env", `{"text":"TOKEN"}`, "[redacted]")
			wantCall(t, all[2], "t.big", `{}`, "no such tool")
		})
	}
	wg.Wait()

	wantCall(t, first[2], "t.exit", `{}`, "mcp_transport_error")
	wait.Until(t, "it is known to be dead", func() bool { return !first[2].Provider.(provider.Mortal).Alive() })
	next := acquire(t, s)[2]
	wantCall(t, next, "t.env", `{"text":"LC_ALL"}`, "C.UTF-8")
	if err := s.Close(); err != nil {
		t.Error(err)
	}
	wantCall(t, next, "t.env", `{}`, "mcp_transport_closed")
	_, err := s.Acquire(t.Context())
	wantFault(t, err, diag.ProviderUnavailable, "closed")
}

func TestSnapshot(t *testing.T) {
	installation := strings.Replace(child(mcptest.Modern), `"env":{"as"`, `"digest":{"as"`, 1) + `,"snapshot_identity":{"tool":"digest","field":"sum"}}`
	p := plan(t, load(t, hosting(`"t":`+installation)), manifest.Request{Mission: selecting(`t {"allow":["t.big"]}`)})
	text := acquire(t, prepare(t, p, Options{}))[0].Snapshot
	var rest map[string]json.RawMessage
	if err := json.Unmarshal(text, &rest); err != nil {
		t.Fatal(err)
	}
	delete(rest, "provider")
	delete(rest, "snapshot_hash")
	wantJSON(t, text, `"provider":"t"`, `"content_snapshot_hash":"`+mcptest.Digest+`","declaration"`,
		`"acquisition_identity_hash":"`+canon.Sum(rest["acquisition"]), `"snapshot_hash":"`+canon.Sum(canonical(rest)))
}

func TestCredentials(t *testing.T) {
	t.Setenv("PTC_SET", "from-env")
	t.Setenv("PTC_EMPTY", "")
	installation := echoModel(t, 200)
	for _, row := range []struct{ credential, file, envFile, sent, fault string }{
		{credential: `"env":"PTC_SET"`, sent: "from-env"},
		{credential: `"env":"PTC_SET"`, envFile: "OTHER=1", sent: "from-env"},
		{credential: `"env":"PTC_SET"`, envFile: "\ufeff# note\r\n\r\nexport PTC_SET = a=b#c$D # note\r\n", sent: "a=b#c$D"},
		{credential: `"env":"PTC_SET"`, envFile: "# note\rPTC_SET=a\rOTHER=b\r", sent: "a"},
		{credential: `"env":"PTC_SET"`, envFile: `PTC_SET="a #'b" # note`, sent: "a #'b"},
		{credential: `"file":"key"`, file: "\ufeffk\r\n", envFile: "never read", sent: "k"},
		{credential: `"env":"PTC_UNSET"`, fault: "PTC_UNSET is not set"},
		{credential: `"env":"PTC_EMPTY"`, fault: "it is empty"},
		{credential: `"env":"PTC_SET"`, envFile: "PTC_SET=", fault: "it is empty"},
		{credential: `"env":"PTC_SET"`, envFile: "\n" + secret, fault: "line 2 is not NAME=VALUE"},
		{credential: `"env":"PTC_SET"`, envFile: "A='" + secret, fault: "line 1: the quote is never closed"},
		{credential: `"file":"absent"`, fault: "no such file"},
		{credential: `"file":"key"`, file: "\n", fault: "it is empty"},
		{credential: `"file":"key"`, file: "\xff\xfek\x00", fault: "save it as UTF-8"},
		{credential: `"file":"key"`, file: strings.Repeat("k", maxSecretBytes+1), fault: "longer than"},
	} {
		d := load(t, `{"credentials":{"key":{`+row.credential+`},"unused":{"env":"PTC_UNSET"}},"install":{"m":`+installation+`}}}`, "key", row.file, ".env", row.envFile)
		p, o := plan(t, d, manifest.Request{Workflow: selecting("m")}), Options{}
		if row.envFile != "" {
			o.EnvFile = filepath.Join(d.folder, ".env")
		}
		if row.fault == "" {
			wantCall(t, acquire(t, prepare(t, p, o))[0], provider.ModelRequest, hello, "Bearer "+row.sent+";")
			continue
		}
		_, err := p.Prepare(t.Context(), o)
		wantFault(t, err, diag.CredentialUnavailable, row.fault)
	}
}

func TestOneFailureStopsTheOthersStarting(t *testing.T) {
	silent := modeltest.Start(t, modeltest.Hang)
	d := load(t, hosting(`"a":`+server+tools+`,"ceilings":{"timeout_ms":300000},"transport":{"type":"streamable_http","endpoint":"`+silent.URL+`"}},`+
		`"b":`+child(mcptest.Broken)+"}"))
	const allow = ` {"allow":["t.big"]}`
	_, err := prepare(t, plan(t, d, manifest.Request{Mission: selecting("a"+allow, "b"+allow)}), Options{}).Acquire(t.Context())
	wantFault(t, err, diag.ProviderUnavailable, "bad token [redacted]")
	if d := diag.From(err); !strings.Contains(d.Error(), "provider/b/acquisition") || d.Subject.Occurrence.Index != 1 || !d.ProviderActivity {
		t.Errorf("got %+v", d)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := prepare(t, plan(t, d, manifest.Request{Mission: selecting("a" + allow)}), Options{}).Acquire(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("at the deadline: %v", err)
	}
}

func TestCleanupTimeout(t *testing.T) {
	p := plan(t, load(t, hosting(`"t":`+child(mcptest.Stubborn)+"}")), manifest.Request{Mission: selecting(`t {"allow":["t.big"]}`)})
	p.limits[limits.ProviderCleanupTimeout] = 100
	s := prepare(t, p, Options{})
	acquire(t, s)
	wantFault(t, s.Close(), diag.ProviderCleanupTimeout, "provider_cleanup_timeout_ms is 100")
}

func guarded(g *mcptest.Guarded) string {
	return server + tools + `,"transport":{"type":"streamable_http","endpoint":"` + g.Endpoint + `","oauth":` + strings.Replace(oauth, "ISSUER", g.Issuer, 1) + "}}"
}

func TestAuthorize(t *testing.T) {
	g := &mcptest.Guarded{ClientSecret: secret}
	g.Start(t)
	d := load(t, hosting(`"t":`+guarded(g)))
	p := plan(t, d, manifest.Request{Mission: selecting(`t {"allow":["t.big"]}`)})
	_, err := p.Prepare(t.Context(), Options{})
	wantFault(t, err, diag.AuthorizationRequired, "--authorize-mcp t")
	_, err = p.Prepare(t.Context(), Options{Authorize: []string{"other"}})
	wantFault(t, err, diag.InvalidArguments, "must name a selected")

	a := acquire(t, prepare(t, p, Options{Authorize: []string{"t"}, ShowURL: func(_, url string) { mcptest.Browse(t, url) }}))[0]
	wantCall(t, a, "t.big", `{"text":"2"}`, "xx")
	wantJSON(t, a.Snapshot, `"authorization_mode":"oauth"`)
}

func TestDoctor(t *testing.T) {
	d := load(t, hosting(`"down":`+echoModel(t, 503)+`},"m":`+echoModel(t, 200)+`},"o":`+model+`},"r":`+replayed+`},"t":`+child(mcptest.Modern)+"}"))
	with := func(models ...string) *Plan {
		return plan(t, d, manifest.Request{Workflow: selecting(models...), Mission: selecting(`t {"allow":["t.big"]}`)})
	}
	for _, row := range []struct {
		plan    *Plan
		connect bool
		want    string // the readiness, and some rows
	}{
		{nil, false, "unverified m/local:skipped:application_required"},
		{with("m"), false, "unverified m/selection:pass:declarative m/credentials:skipped:requires_connect o/local:pass:available r/local:warn:environment_unavailable"},
		{with("m"), true, "ready m/credentials:pass:available m/connectivity:pass:available t/connectivity:pass:available"},
		{with("down"), true, "failed down/connectivity:fail:connectivity_unavailable t/connectivity:skipped:not_verified_due_to_failure"},
		{with("r"), false, "failed r/local:fail:environment_unavailable"},
	} {
		r, err := d.Doctor(t.Context(), row.plan, DoctorOptions{Connect: row.connect, ShowSelectors: true})
		want := strings.Fields(row.want)
		if r == nil || r.Readiness != want[0] || (err != nil) != (want[0] == "failed") || r.ProviderActivity != row.connect {
			t.Fatalf("got %+v, %v; want %s", r, err, row.want)
		}
		for _, check := range want[1:] {
			f := strings.Split(check, ":")
			wantJSON(t, r.Checks, fmt.Sprintf(`{"name":"provider/%s","status":%q,"code":%q}`, f[0], f[1], f[2]))
		}
		wantJSON(t, r.ModelAliases[2], `"selected":false,"default":null,"model_selector":"openai:m"`)
		if r.ModelAliases[1].Selector != "" {
			t.Error("an endpoint is shown")
		}
	}
	if entries, _ := os.ReadDir(d.folder); len(entries) != 1 {
		t.Errorf("doctor left files: %v", entries)
	}
}
