package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A file is the source of the component being compiled.
type file struct {
	fault.Source
	home string // of a Part, the namespace of the definitions before any ns form; else ""
}

func (f *file) place(form *syntax.Form) fault.Place {
	return fault.Place{Source: &f.Source, Offset: int(form.Start)}
}

// blame returns an error in the file, with the span of a top-level form if there is one.
func (f *file) blame(code Code, why *fault.Error, top *syntax.Form) *Error {
	e := &Error{Code: code, Why: why, File: f.Name}
	if top != nil {
		e.Span = &Span{int(top.Start), int(top.End)}
	}
	return e
}

// fail reports a fault at a form inside the top-level form top.
func (f *file) fail(top, at *syntax.Form, format string, args ...any) *Error {
	return f.blame(CompileFailed, &fault.Error{Message: fmt.Sprintf(format, args...), Place: f.place(at)}, top)
}

// A namespace is an ns form and the definitions after it.
type namespace struct {
	*eval.Namespace
	file         *file
	form         *syntax.Form
	discoverable bool
	requires     []requirement
	members      []*member
}

// A requirement is one entry of a :require clause.
type requirement struct {
	name   *syntax.Form
	alias  string
	refers bool
}

// A member is a definition, and what only its compilation needs.
type member struct {
	*eval.Definition
	form      *syntax.Form
	value     syntax.Form // the expression that gives it its value
	signature *contract.Signature
	typ       *contract.Type
	declared  string   // its :effect
	tools     []string // that it names, or lists in :requires
	doubts    []eval.CallSite
}

// parse reads the namespaces of f, and checks all that can be without compiling.
func (f *file) parse(h *value.Heap) ([]*namespace, error) {
	forms, err := syntax.Read(h, &f.Source)
	if err != nil {
		return nil, f.unreadable(err)
	}
	var namespaces []*namespace
	for i := range forms {
		switch form, head := &forms[i], forms[i].Head(); {
		case head == "comment":
		case head == "ns":
			ns := &namespace{file: f, form: form}
			namespaces, err = append(namespaces, ns), ns.parseHeader()
		case head != "defn" && head != "defn-" && head != "def":
			err = f.fail(form, form, "the top level of a component holds only ns, defn, defn- and def forms").
				withHint("put code that should run inside a function")
		case namespaces == nil && f.home != "":
			ns := &namespace{file: f, form: form, Namespace: &eval.Namespace{Name: f.home, Definitions: map[string]*eval.Definition{}}}
			namespaces, err = append(namespaces, ns), ns.parseMember(form)
		case namespaces == nil:
			err = f.fail(form, form, "a component must start with its namespace").withHint("add (ns NAME) above this")
		default:
			err = namespaces[len(namespaces)-1].parseMember(form)
		}
		if err != nil {
			return nil, err
		}
	}
	if namespaces == nil && f.home == "" {
		return nil, f.blame(CompileFailed, &fault.Error{Message: f.Name + " declares no namespace", Hint: "start it with (ns NAME)"}, nil)
	}
	return namespaces, nil
}

func (f *file) unreadable(err error) error {
	why := fault.From(err)
	if why.Reason == fault.Timeout || why.Reason == fault.Canceled {
		return f.refused(why, nil)
	}
	at := why.Place.Offset
	if syntax.Incomplete(err) {
		at = len(f.Text)
	}
	e := f.blame(SyntaxInvalid, why, nil)
	e.Span = &Span{Start: at, End: at}
	return e
}

// header takes apart (head NAME "doc"? {meta}? rest…), where rest has at least keep forms.
func (f *file) header(form *syntax.Form, keep int) (name *syntax.Form, doc string, meta, rest []syntax.Form, err error) {
	if len(form.Items) < 2 || form.Items[1].Name() == "" || strings.Contains(form.Items[1].Name(), "/") {
		return nil, "", nil, nil, f.fail(form, form, "%s needs a name, a symbol without a slash", form.Head())
	}
	name, rest = &form.Items[1], form.Items[2:]
	if len(rest) > keep && rest[0].IsString() {
		doc, rest = rest[0].Value.Text(), rest[1:]
	}
	if len(rest) > keep && rest[0].Kind == syntax.Map {
		meta, rest = rest[0].Items, rest[1:]
	}
	for i := 0; i < len(meta); i += 2 {
		if meta[i].Keyword() == "" {
			return nil, "", nil, nil, f.fail(form, &meta[i], "a metadata key must be a keyword, not %s", meta[i].What())
		}
	}
	return name, doc, meta, rest, nil
}

func (ns *namespace) parseHeader() error {
	f, form := ns.file, ns.form
	name, doc, meta, clauses, err := f.header(form, 0)
	if err != nil {
		return err
	}
	ns.Namespace = &eval.Namespace{Name: name.Name(), Doc: doc, Definitions: map[string]*eval.Definition{}}
	if short := eval.ShortName(ns.Name); short != strings.ToLower(short) || slices.Contains([]string{"tool", "data", "ptc.core"}, ns.Name) {
		return f.fail(form, name, "the namespace %s is reserved", ns.Name)
	}
	for i := 0; i < len(meta) && err == nil; i += 2 {
		if meta[i].Keyword() == "visibility" {
			ns.discoverable, err = f.visibility(form, &meta[i+1])
		}
	}
	for i := 0; i < len(clauses) && err == nil; i++ {
		err = ns.parseClause(&clauses[i])
	}
	return err
}

func (ns *namespace) parseClause(clause *syntax.Form) error {
	if clause.Kind == syntax.List && len(clause.Items) > 0 && clause.Items[0].Keyword() == "import" {
		return nil
	}
	if clause.Kind != syntax.List || len(clause.Items) == 0 || clause.Items[0].Keyword() != "require" {
		return ns.file.fail(ns.form, clause, "after its name, an ns form takes only a docstring, a metadata map, (:require …) and (:import …)")
	}
	for i := 1; i < len(clause.Items); i++ {
		entry := &clause.Items[i]
		r, options := requirement{name: entry}, []syntax.Form(nil)
		if entry.Kind == syntax.Vector && len(entry.Items) > 0 {
			r.name, options = &entry.Items[0], entry.Items[1:]
		}
		for ; len(options) >= 2; options = options[2:] {
			if options[0].Keyword() == "as" && options[1].Name() != "" {
				r.alias = options[1].Name()
			} else if r.refers = options[0].Keyword() == "refer"; !r.refers {
				break
			}
		}
		if r.name.Name() == "" || len(options) > 0 {
			return ns.file.fail(ns.form, entry, "an entry of :require must be a namespace, or [namespace :as alias]")
		}
		ns.requires = append(ns.requires, r)
	}
	return nil
}

func (f *file) visibility(top, v *syntax.Form) (discoverable bool, err error) {
	if v.Keyword() != "prompt" && v.Keyword() != "discoverable" {
		return false, f.fail(top, v, ":visibility must be :prompt or :discoverable")
	}
	return v.Keyword() == "discoverable", nil
}

func (ns *namespace) parseMember(form *syntax.Form) error {
	f, head := ns.file, form.Head()
	name, doc, meta, rest, err := f.header(form, 1)
	if err != nil {
		return err
	}
	m := &member{form: form, Definition: &eval.Definition{
		Namespace: ns.Name, Name: name.Name(), Doc: doc, Source: f.Text[form.Start:form.End],
		Private: head == "defn-" || name.Private, Constant: head == "def", Discoverable: ns.discoverable,
		Value: value.Unbound(), Exported: value.Unbound(),
	}}
	if ns.Definitions[m.Name] != nil {
		e := f.fail(form, name, "%s is defined a second time", m.Ref()).withHint("rename or remove one of the two")
		e.Code, e.Names = DuplicateDefinition, []string{m.Ref()}
		return e
	}
	var arities []arity
	switch {
	case !m.Constant:
		arities, err = m.parseFunction(f, rest)
	case len(rest) != 1:
		err = f.fail(form, form, "def takes a name, an optional docstring and metadata map, and one value")
	default:
		m.value = rest[0]
	}
	for i := 0; i < len(meta) && err == nil; i += 2 {
		err = m.parseMetadata(f, meta[i].Keyword(), &meta[i+1], arities)
	}
	ns.Definitions[m.Name], ns.members = m.Definition, append(ns.members, m)
	return err
}

// An arity is the count of one parameter list.
type arity struct {
	fixed    int
	variadic bool
}

// parseFunction takes what follows the name and metadata: [params] body…, or several ([params] body…).
func (m *member) parseFunction(f *file, rest []syntax.Form) ([]arity, error) {
	bodies := rest
	if len(rest) == 0 || rest[0].Kind != syntax.List {
		bodies = []syntax.Form{{Kind: syntax.List, Items: rest}}
	}
	var arities []arity
	for _, body := range bodies {
		if body.Kind != syntax.List || len(body.Items) == 0 || body.Items[0].Kind != syntax.Vector {
			return nil, f.fail(m.form, m.form, "%s needs a vector of parameters", m.Ref()).
				withHint(`write (defn %s "doc" {metadata} [params] body), where the docstring and metadata are optional`, m.Name)
		}
		params := body.Items[0].Items
		a, written := arity{fixed: len(params)}, make([]string, len(params))
		for i := range params {
			if written[i] = syntax.Print(params[i : i+1]); written[i] == "&" && !a.variadic {
				a = arity{fixed: i, variadic: true}
			}
		}
		arities, m.Params = append(arities, a), append(m.Params, strings.Join(written, " "))
	}
	m.Accepts = func(n int) bool {
		return slices.ContainsFunc(arities, func(a arity) bool { return n == a.fixed || a.variadic && n > a.fixed })
	}
	fn := syntax.Form{Kind: syntax.Symbol, Start: m.form.Start, End: m.form.Start, Value: value.FrozenString("fn").As(value.KindSymbol)}
	m.value = syntax.Form{Kind: syntax.List, Start: m.form.Start, End: m.form.End, Items: append([]syntax.Form{fn}, rest...)}
	return arities, nil
}

func (m *member) parseMetadata(f *file, key string, v *syntax.Form, arities []arity) (err error) {
	switch key {
	case "visibility":
		m.Discoverable, err = f.visibility(m.form, v)
	case "effect":
		m.declared = v.Keyword()
		if v.IsString() {
			m.declared = v.Value.Text()
		}
		if effectRank(m.declared) < 0 {
			err = f.fail(m.form, v, ":effect must be :read, :write or :unknown")
		}
	case "requires":
		return m.parseRequires(f, v)
	case "signature", "type":
		return m.parseContract(f, key, v, arities)
	}
	return err
}

func (m *member) parseRequires(f *file, v *syntax.Form) error {
	valid := v.Kind == syntax.Vector
	for _, item := range v.Items {
		if valid = valid && item.IsString() && len(item.Value.Text()) > len("tool:") && strings.HasPrefix(item.Value.Text(), "tool:"); valid {
			m.tools = append(m.tools, item.Value.Text()[len("tool:"):])
		}
	}
	if !valid {
		return f.fail(m.form, v, `:requires must be a vector of strings such as "tool:notes.read"`)
	}
	return nil
}

func (m *member) parseContract(f *file, key string, v *syntax.Form, arities []arity) (err error) {
	switch {
	case m.Constant != (key == "type"):
		return f.fail(m.form, v, ":%s does not go on a %s", key, m.form.Head()).withHint("a function has a :signature, and a constant a :type")
	case !v.IsString():
		return f.fail(m.form, v, ":%s must be a string, not %s", key, v.What())
	}
	m.Signature = v.Value.Text()
	if m.Constant {
		m.typ, err = contract.ParseType(m.Signature)
	} else {
		m.signature, err = contract.ParseSignature(m.Signature)
	}
	switch {
	case err != nil:
		return f.fail(m.form, v, "the :%s of %s cannot be read: %v", key, m.Ref(), err)
	case m.Constant || m.Private:
	case len(arities) > 1 || arities[0].variadic:
		return f.fail(m.form, v, "%s has a :signature, so it must have one parameter list, without &", m.Ref())
	case arities[0].fixed != len(m.signature.Params):
		return f.fail(m.form, v, "%s has %s, but its :signature has %d", m.Ref(), eval.Plural(arities[0].fixed, "parameter"), len(m.signature.Params))
	}
	return nil
}
