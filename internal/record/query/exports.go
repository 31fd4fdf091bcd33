package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A preludeCall is an export that a program uses.
type preludeCall struct {
	Ref       string `json:"ref"`
	Component string `json:"component_id"`
}

// exports are those of a mission. They are read from the recorded sources, so that a record of any age can tell what a program uses.
type exports struct {
	components map[string]string // by ref
	namespaces map[string]bool
	whole      bool // every component was recorded, and could be read
}

func readSource(text string) ([]syntax.Form, error) {
	return syntax.Read(value.ScratchHeap(), &fault.Source{Text: text}) // the capture has bounded it
}

func (e *evidence) exportsOf(mission string) *exports {
	x, read := &exports{components: map[string]string{}, namespaces: map[string]bool{}}, 0
	for _, c := range e.run.Components {
		if c.Mission != mission {
			continue
		}
		forms, err := readSource(c.Source)
		read += one(err == nil)
		namespace := ""
		for _, f := range forms {
			switch head := f.Head(); {
			case len(f.Items) < 2:
			case head == "ns":
				namespace = f.Items[1].Name()
				x.namespaces[namespace] = true
			case strings.HasPrefix(head, "def") && head != "defn-" && !f.Items[1].Private:
				x.components[namespace+"/"+f.Items[1].Name()] = c.ID
			}
		}
	}
	x.whole = read == len(e.outline(mission).ComponentIDs)
	return x
}

// namedIn returns the exports that a program names, sorted, and whether those are known to be all.
func (x *exports) namedIn(source string) (calls []preludeCall, known bool) {
	forms, err := readSource(source)
	known = x.whole && err == nil
	named := map[string]bool{}
	var walk func(forms []syntax.Form, inRequire bool)
	walk = func(forms []syntax.Form, inRequire bool) {
		for _, f := range forms {
			switch head := f.Head(); {
			case x.components[f.Name()] != "":
				named[f.Name()] = true
			case inRequire && x.namespaces[f.Name()]: // it may go by another name from here on
				known = false
			case head != "quote" && head != "comment" || inRequire:
				walk(f.Items, inRequire || head == "ns" || head == "require" || head == "use" || head == "alias")
			}
		}
	}
	walk(forms, false)
	if !known {
		return nil, false
	}
	for _, ref := range slices.Sorted(maps.Keys(named)) {
		calls = append(calls, preludeCall{ref, x.components[ref]})
	}
	return calls, true
}
