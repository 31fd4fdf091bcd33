// Package viewer serves a folder of runs to a browser on this machine: a list,
// the report of each, and an analysis REPL.
//
// It keeps no index. A request for the list or a report reads the files as they are
// then, through package saved, so a run that is still going shows as far as it has got.
//
// Records are private, and any page or user on the machine can reach a loopback
// port. So a request must name our own host, come from no other origin, and
// carry the token. That rides in each address and not in a cookie, which a
// browser would also send to every other port of the host.
package viewer

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/cmd/ptc/internal/localhttp"
	"github.com/ptc/ptc/cmd/ptc/internal/report"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/safefile"
)

var (
	//go:embed viewer.css
	style string
	//go:embed viewer.js
	script string
)

// A Config says what to serve.
type Config struct {
	Traces string // the folder
	// Inspection, if not "", is the one inspection file to show. It is read once, at the start.
	// Otherwise each run's is looked for as ptc report would.
	Inspection string
	Public     bool // show no payloads
	NoREPL     bool
	Port       int  // 0 is any free one
	Everywhere bool // listen on every interface, and not only on loopback
}

// A Viewer is a server that is listening.
type Viewer struct {
	config   Config
	pinned   *saved.Run // of config.Inspection
	listener net.Listener
	token    string
	analyst  analyst

	closeDoorway func()
}

// Listen checks what there is to serve, and takes the port. If that fails, the error is a *net.OpError.
func Listen(ctx context.Context, config Config) (*Viewer, error) {
	v := &Viewer{config: config, token: rand.Text(), closeDoorway: func() {}}
	_, err := os.ReadDir(config.Traces)
	if err != nil {
		return nil, jsondoc.FileError(config.Traces, err)
	}
	if config.Inspection != "" {
		if v.pinned, err = pin(config); err != nil {
			return nil, err
		}
	}
	address := "127.0.0.1:"
	if config.Everywhere {
		address = "0.0.0.0:"
	}
	if v.listener, err = new(net.ListenConfig).Listen(ctx, "tcp4", address+strconv.Itoa(config.Port)); err != nil {
		return nil, err
	}
	return v, nil
}

func pin(config Config) (*saved.Run, error) {
	if !strings.HasSuffix(config.Inspection, saved.InspectionSuffix) {
		return nil, fmt.Errorf("%s: the name of an inspection file ends in %s", config.Inspection, saved.InspectionSuffix)
	}
	alone, err := saved.Read(saved.Files{Inspection: config.Inspection}, "")
	if err != nil {
		return nil, err
	}
	files, _, err := saved.Find(alone.RunID, config.Traces)
	if err != nil || files.Trace == "" {
		return nil, fmt.Errorf("%s is about the run %s, which has no trace in %s", config.Inspection, alone.RunID, config.Traces)
	}
	return saved.Read(saved.Files{Trace: files.Trace, Inspection: config.Inspection}, alone.RunID)
}

// URL returns the address of the list, with the token.
func (v *Viewer) URL() string {
	_, port, _ := net.SplitHostPort(v.listener.Addr().String()) // a TCP address has one
	return "http://127.0.0.1:" + port + v.address("/")
}

// Doorway writes an owner-only page that leads to the list, and returns its absolute path. A browser is
// given that, since all users can read its command line. The page goes when it has served, or at the end.
func (v *Viewer) Doorway() (path string, err error) {
	page := `<!doctype html><meta http-equiv="refresh" content="0;url=` + v.URL() + `"><a href="` + v.URL() + `">ptc viewer</a>`
	// A confined browser has a temporary folder of its own, so that comes last.
	for _, folder := range []string{v.config.Traces, os.TempDir()} {
		var to *safefile.Destination
		if path, err = filepath.Abs(filepath.Join(folder, ".ptc-viewer-"+rand.Text()+".html")); err == nil {
			to, err = safefile.Check(path)
		}
		if err == nil {
			err = to.Write([]byte(page), safefile.OwnerOnly)
		}
		if err == nil {
			v.closeDoorway = sync.OnceFunc(func() { _ = os.Remove(path) }) // its token ends with us anyway
			return path, nil
		}
	}
	return "", err
}

// address returns the address of one of our pages, with the token and the names and values in query.
func (v *Viewer) address(path string, query ...string) string {
	values := url.Values{"token": {v.token}}
	for pair := range slices.Chunk(query, 2) {
		if pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return path + "?" + values.Encode()
}

// Serve answers requests until ctx ends.
func (v *Viewer) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", v.list)
	routes.HandleFunc("GET /run", v.run)
	if !v.config.NoREPL {
		routes.HandleFunc("GET /repl", v.repl)
		routes.HandleFunc("POST /repl", v.evaluate)
		routes.HandleFunc("POST /repl/reset", v.reset)
	}
	server := &http.Server{Handler: v.guard(routes), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports what matters
	defer v.analyst.reset()
	defer v.closeDoorway()
	if err := server.Serve(v.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard lets through only the requests of someone who has the address, from our own pages or from none.
func (v *Viewer) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("Content-Security-Policy", "frame-ancestors 'none'") // a page's own policy cannot say this
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		switch {
		case !localhttp.LoopbackHost(r):
			http.Error(w, "The viewer answers only to a loopback name.", http.StatusForbidden)
		case !localhttp.OwnOrigin(r):
			http.Error(w, "The viewer answers only to its own pages.", http.StatusForbidden)
		case !localhttp.SameToken(r.URL.Query().Get("token"), v.token):
			http.Error(w, "Open the whole address that ptc viewer printed, with its token.", http.StatusForbidden)
		default:
			v.closeDoorway()
			next.ServeHTTP(w, r)
		}
	})
}

// links returns the top bar of the page at path.
func (v *Viewer) links(path string) []htmlpage.Link {
	links := []htmlpage.Link{{Label: "Runs", Address: v.address("/"), Current: path == "/"}}
	if !v.config.NoREPL {
		links = append(links, htmlpage.Link{Label: "Analysis", Address: v.address("/repl"), Current: path == "/repl"})
	}
	return links
}

func send(w http.ResponseWriter, status int, html []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(html) // the browser has gone
}

// document returns the page at path, whose main part is what body writes.
func (v *Viewer) document(path, title string, body func(*htmlpage.Writer)) []byte {
	return htmlpage.Assets{Style: style, Script: script, Served: true}.Document(title+" · ptc viewer", func(w *htmlpage.Writer) {
		w.Bar(v.links(path))
		w.Put(`<main><h1>?</h1>`, title)
		body(w)
		w.Put(`</main>`)
	})
}

func (v *Viewer) fail(w http.ResponseWriter, title string, err error) {
	status := http.StatusUnprocessableEntity
	if errors.Is(err, saved.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	}
	send(w, status, v.document("", title, func(w *htmlpage.Writer) { w.Put(`<p class="card error">?</p>`, err.Error()) }))
}

func (v *Viewer) run(w http.ResponseWriter, r *http.Request) {
	run, err := v.read(r.FormValue("file"), r.FormValue("id"))
	if err != nil {
		v.fail(w, "The run cannot be shown", err)
		return
	}
	send(w, http.StatusOK, report.Render(run, v.links("/run")...))
}

// read reads the run id from the trace in our folder that has the name file.
func (v *Viewer) read(file, id string) (*saved.Run, error) {
	if file != filepath.Base(file) || !strings.HasSuffix(file, saved.TraceSuffix) || strings.HasSuffix(file, saved.InspectionSuffix) || id == "" {
		return nil, fmt.Errorf("%q in %q: %w", id, file, saved.ErrNotFound)
	}
	if v.pinned != nil && v.pinned.RunID == id {
		return v.pinned, nil
	}
	files := saved.Files{Trace: filepath.Join(v.config.Traces, file)}
	if v.pinned == nil && !v.config.Public {
		files.Inspection = saved.InspectionOf(id, files.Trace)
	}
	return saved.Read(files, id)
}
