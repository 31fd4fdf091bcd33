package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/document"
)

// An Upgrade gives new hashes to fixtures that are found by a release's wording.
//
// The words are gone, so no hash can say which line answers a request. But an
// export lists its lines in the order first asked, and a run asks in a fixed
// order. So a run is done, and each new request takes the next line.
type Upgrade struct {
	mu    sync.Mutex
	files []*upgraded
}

type upgraded struct {
	*Fixtures
	waiting []string          // the hashes of the lines that are yet to be taken, in order
	lineOf  map[string]string // request → the hash of its line
	tools   bool              // its lines are only checked
	strayed bool              // a call had no line; a model's last may have failed, and so have none
}

type upgradeKey struct{}

// Begin returns the context for the run.
func (u *Upgrade) Begin(ctx context.Context) context.Context {
	return context.WithValue(ctx, upgradeKey{}, u)
}

// announce finds the line for a request, if the run is that of an Upgrade.
func (p *player) announce(ctx context.Context, request json.RawMessage) {
	u, _ := ctx.Value(upgradeKey{}).(*Upgrade)
	if u == nil {
		return
	}
	key, exact, err := hashes(ctx, request)
	u.mu.Lock()
	defer u.mu.Unlock()
	f := u.file(p.fixtures)
	if err != nil || f.lineOf[key] != "" {
		return
	}
	line := f.find(key, exact)
	if f.entries[line] == nil && key != exact && len(f.waiting) > 0 {
		line = f.waiting[0]
	}
	f.take(key, line)
}

// announce checks a call against the lines, for a run that makes other calls is another run.
func (p *toolPlayer) announce(ctx context.Context, name string, args []byte) {
	u, _ := ctx.Value(upgradeKey{}).(*Upgrade)
	if u == nil {
		return
	}
	hash, _ := Hash(ToolRequest(name, args)) // what is not JSON has no line
	u.mu.Lock()
	defer u.mu.Unlock()
	f := u.file(p.fixtures)
	f.tools = true
	f.take(hash, hash)
}

// take gives a request a line, if there is one of that hash.
func (f *upgraded) take(key, line string) {
	if f.entries[line] == nil {
		f.strayed = f.strayed || f.tools && len(f.entries) > 0 || len(f.waiting) > 0
		return
	}
	f.lineOf[key] = line
	f.waiting = slices.DeleteFunc(f.waiting, func(hash string) bool { return hash == line })
}

func (u *Upgrade) file(f *Fixtures) *upgraded {
	i := slices.IndexFunc(u.files, func(other *upgraded) bool { return other.path == f.path })
	if i < 0 {
		i, u.files = len(u.files), append(u.files, &upgraded{Fixtures: f, waiting: slices.Clone(f.worded), lineOf: map[string]string{}})
	}
	return u.files[i]
}

// line returns the hash of the line that answers a request, which need not exist.
func (p *player) line(ctx context.Context, key, exact string) string {
	if u, _ := ctx.Value(upgradeKey{}).(*Upgrade); u != nil {
		u.mu.Lock()
		defer u.mu.Unlock()
		if line := u.file(p.fixtures).lineOf[key]; line != "" {
			return line
		}
	}
	return p.fixtures.find(key, exact)
}

// A Rewrite is what an Upgrade makes of one file.
type Rewrite struct {
	Path     string
	Was, Now []byte
	Renamed  int // lines with a new hash
	Unasked  int // lines that may need it, and that the run did not ask for
}

// Rewrites returns one for each file of a model that the run asked.
func (u *Upgrade) Rewrites() (all []Rewrite, err error) {
	for _, f := range u.files {
		if f.strayed {
			return nil, fmt.Errorf("%s has no line for a call that holds no wording of ours, so it is of another application or input", f.path)
		}
		if f.tools {
			continue
		}
		r := Rewrite{Path: f.path, Unasked: len(f.waiting)}
		if r.Was, err = document.ReadFile(f.path, maxFileBytes); err != nil {
			return nil, err
		}
		keys := map[string]string{}
		for key, line := range f.lineOf {
			keys[line] = key
		}
		for line := range bytes.Lines(bytes.TrimPrefix(r.Was, []byte(document.BOM))) {
			var e Entry
			_ = json.Unmarshal(line, &e) // Load has read it; a blank line has no hash
			if key := keys[e.RequestHash]; key != "" {
				if key != e.RequestHash {
					r.Renamed++
				}
				line = entryLine(key, true, f.entries[e.RequestHash])
			}
			r.Now = append(r.Now, line...)
		}
		all = append(all, r)
	}
	return all, nil
}
