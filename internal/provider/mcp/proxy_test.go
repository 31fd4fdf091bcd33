package mcp

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

func TestAServerBehindAProxy(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), testbin.Path(t), "doctor", "ptc.json", "--host-config", "host.json", "--connect")
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), modeltest.Proxy(t, &mcptest.Server{Mode: mcptest.Legacy}, "tools.invalid")...)
	for name, text := range map[string]string{
		"app.clj": "(ns app) (defn run [input] 1)",
		"ptc.json": `{"version":1,"input":{"value":{}},"workflow":{"entry":"app/run","components":[{"id":"app","path":"app.clj"}]},
			"missions":{"default":{"providers":["t"]}},"providers":{"mission":[{"name":"t"}]},"limits":{"evaluation_timeout_ms":30000}}`,
		"host.json": `{"install":{"t":{"source":"mcp","installation_revision":"r1","tools":{"big":{"as":"big","effect":"read"}},
			"transport":{"type":"streamable_http","endpoint":"https://tools.invalid/mcp"}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAProxyOpensNoPrivateAddressToOAuth(t *testing.T) {
	private := httptest.NewServer(http.NotFoundHandler())
	defer private.Close()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, private.URL, nil)
	o := newOrigins(&HTTP{OAuth: &OAuth{}})
	if _, err := o.throughProxy(req); !errors.Is(err, errPrivate) || o.public.Proxy != nil {
		t.Errorf("got %v", err)
	}
}
