package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/safefile"
)

const shape = `(defn name "docstring" [args] …)`

// saved is the result of library.save.
type saved struct {
	Name     string `json:"name"`
	Previous string `json:"previous,omitempty"`
}

// SaveTool returns library.save, which saves only a function whose tools are all granted.
func (l *Library) SaveTool(grants func(tool string) bool) provider.Capability {
	return provider.Capability{
		Name: "library.save",
		Description: "Saves a function that worked, for later programs and later days, as lib/NAME. Saving a name again replaces it. " +
			"It can use builtins, tools and other lib/ functions, but not this session's definitions.",
		Effect:       provider.Write,
		ModelVisible: true,
		InputSchema: json.RawMessage(`{"type":"object","required":["source"],"additionalProperties":false,"properties":{
			"source":{"type":"string","description":"One (defn name \"docstring\" [args] …), with any defn- and def forms that it needs."}}}`),
		OutputSchema: json.RawMessage(`{"type":"object","required":["name"],"properties":{
			"name":{"type":"string","description":"What to call, from the next program on."},
			"previous":{"type":"string","description":"The file that keeps the text it replaced."}}}`),
		Call: func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
			var in struct{ Source string }
			if json.Unmarshal(args, &in) != nil {
				return nil, refusal(":source must be a string that holds %s", shape)
			}
			out, err := l.save(ctx, in.Source, grants)
			switch refused, ok := errors.AsType[*provider.Error](err); {
			case err == nil:
				return json.Marshal(out)
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case ok:
				return nil, refused
			}
			why := strings.ReplaceAll(err.Error(), l.dir+string(filepath.Separator), "")
			return nil, &provider.Error{Reason: provider.Unavailable, Details: "not saved: the library cannot be written: " + why, NotSent: true}
		},
	}
}

func refusal(format string, args ...any) error {
	return &provider.Error{Reason: provider.InvalidRequest, Details: "not saved: " + fmt.Sprintf(format, args...), NotSent: true}
}

func (l *Library) save(ctx context.Context, source string, grants func(string) bool) (saved, error) {
	f, err := accept(ctx, source)
	if err != nil {
		return saved{}, err
	}
	turn, err := lock(ctx, l.dir)
	if err != nil {
		return saved{}, err
	}
	defer turn.Close()
	files, before, err := l.current(ctx)
	if err != nil {
		return saved{}, err
	}
	files, next, old, err := place(ctx, files, f)
	if err != nil {
		return saved{}, err
	}
	after, err := compile(ctx, files)
	if err != nil {
		return saved{}, err
	}
	if err := judge(next.name, before, after, grants); err != nil {
		return saved{}, err
	}
	out := saved{Name: namespace + "/" + f.name}
	if old == next {
		return out, nil
	}
	if old.name != "" {
		if out.Previous, err = keep(l.dir, old); err != nil {
			return saved{}, err
		}
	}
	return out, safefile.Replace(filepath.Join(l.dir, next.name), []byte(next.text), safefile.OwnerOnly)
}

// accept checks what can be without the library.
func accept(ctx context.Context, source string) (function, error) {
	f, err := function{text: source}, error(nil)
	if len(source) <= maxFileBytes {
		f, err = parse(ctx, source)
	}
	switch {
	case err != nil:
		return f, refusal("%v", err)
	case len(f.text) > maxFileBytes:
		return f, refusal("the source is larger than the limit of %d KiB", maxFileBytes>>10)
	case f.doc == "":
		return f, refusal("%s needs a docstring, before its arguments, that says what it does and returns: %s", f.name, shape)
	}
	return f, nil
}

func (l *Library) current(ctx context.Context) ([]file, *build, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.refresh(ctx)
	return l.files, l.built, err
}

// place returns files as they would be with f saved, the file of f, and the one that it replaces, if any.
func place(ctx context.Context, files []file, f function) (all []file, next, old content, err error) {
	next = content{name: f.name + extension, text: f.text}
	at := slices.IndexFunc(files, func(other file) bool { return strings.EqualFold(other.name, next.name) })
	switch {
	case len(files) > maxFiles || len(files) == maxFiles && at < 0:
		return nil, next, old, refusal("the library has its limit of %d files; ask the person to remove some", maxFiles)
	case at >= 0:
		old, next.name = files[at].content, files[at].name
		if was, err := parse(ctx, old.text); err != nil || was.name != f.name {
			return nil, next, old, refusal("the library has a file %s that is not just this function; choose another name", old.name)
		}
		files = slices.Delete(slices.Clone(files), at, at+1)
	}
	all = append(slices.Clone(files), file{content: next})
	slices.SortFunc(all, func(a, b file) int { return compareNames(a.name, b.name) }) // as scan will find them
	return all, next, old, nil
}

// judge refuses a change to the file name that leaves it, or any file that compiled before, unusable.
// That guards also the functions whose tools are away today.
func judge(name string, before, after *build, grants func(string) bool) error {
	var broken []string
	for _, other := range before.names {
		if other != name && after.failed[other] != nil {
			broken = append(broken, other)
		}
	}
	switch e := after.failed[name]; {
	case e != nil && e.Code == bundle.UndefinedVariable:
		return refusal("%s\nA saved function cannot see the session's definitions: put them in the source as defn- or def, and call a saved one as %s/NAME",
			sentence(e.Why), namespace)
	case e != nil && len(broken) > 0 && mayPassLater(e):
		return refusal("%s\nIt cannot call what is in %s, since that calls it", sentence(e.Why), strings.Join(broken, " or "))
	case e != nil:
		return refusal("%s", sentence(e.Why))
	case len(broken) > 0:
		return refusal("it would break %s: %s\nChoose another name, or keep what that file relies on", broken[0], sentence(after.failed[broken[0]].Why))
	}
	if missing := lacking(after.needs[name], grants); len(missing) > 0 {
		return refusal("%s", notGranted(missing))
	}
	return nil
}
