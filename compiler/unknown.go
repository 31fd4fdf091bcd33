package compiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
)

// The most names that one error lists, and that are searched for a near one.
const (
	maxUnbound    = 8
	maxListed     = 60
	maxCandidates = 500
)

func clip(name string) string { return value.Clip(name, 80) }

// unknown reports a bare name that means nothing.
func (p *parser) unknown(f *form) {
	name := clip(f.Name())
	if p.unbound == nil && p.err == nil {
		p.unbound = fault.New(fault.UnboundVar, "%s is not defined", name).At(p.place(f.Start))
		p.unbound.Hint, p.unbound.Cause = p.suggest(name), rt.UnboundNames{name}
	}
	if p.unbound == nil {
		return
	}
	if names := p.unbound.Cause.(rt.UnboundNames); len(names) < maxUnbound && !slices.Contains(names, name) { //nolint:errorlint // set above
		p.unbound.Cause = append(names, name)
	}
}

func (p *parser) suggest(name string) string {
	if hint := leftOut(name); hint != "" {
		return hint
	}
	if special(name) != nil {
		return name + " is a special form and not a value: wrap it, as in (fn [x y] (" + name + " x y))"
	}
	var names []string
	for _, b := range p.bindings[max(0, len(p.bindings)-maxCandidates):] {
		names = append(names, b.name)
	}
	for _, g := range p.parts.Globals[:min(len(p.parts.Globals), maxCandidates)] {
		names = append(names, g.Name)
	}
	names = append(names, p.turn.Names[:min(len(p.turn.Names), maxCandidates)]...)
	if m := p.config.Member; m != nil {
		names = append(names, slices.Sorted(maps.Keys(m.Home.Definitions))...)
	}
	for _, ns := range p.namespaces() {
		if d := p.config.Scope.Namespace(ns).Definitions[name]; d != nil && !d.Private {
			return "write " + d.Ref()
		}
	}
	for _, ns := range [...]string{"json", "Math"} {
		if p.builtins.Member(ns, name) != nil {
			return "write " + ns + "/" + name
		}
	}
	names = append(names, slices.DeleteFunc(p.builtins.Members("core"), isMethod)...)
	return nearest(name, append(names, rt.SpecialNames()...))
}

func nearest(name string, names []string) string {
	switch near := fault.Nearest(name, names); {
	case near == "":
		return ""
	case strings.HasSuffix(near, "?"):
		return "did you mean " + near + " instead?"
	default:
		return "did you mean " + near + "?"
	}
}

// leftOut says what to write for a name of Clojure's that the language lacks.
func leftOut(name string) string {
	switch name {
	case "atom", "swap!", "reset!", "deref", "volatile!", "vswap!", "vreset!", "ref", "agent", "set!", "binding":
		return "there is no mutable state: carry it through loop or reduce, or def the name again"
	case "transient", "persistent!", "conj!", "assoc!", "dissoc!", "disj!", "pop!":
		return "there are no transients: conj and assoc already update an accumulator in place"
	case "iterate", "lazy-seq", "lazy-cat", "cycle", "while":
		return "sequences are finite and made at once: use loop and recur, (range n), (repeat n x) or reductions"
	case "defmacro", "macroexpand", "eval", "gensym", "resolve":
		return "there are no macros and no eval: write a function"
	case "read-string":
		return "to read data use json/parse-string, parse-long or parse-double"
	case "defrecord", "deftype", "defprotocol", "reify", "extend-type", "extend-protocol":
		return "there are no records or protocols: use maps and functions"
	case "defmulti", "defmethod":
		return "there are no multimethods: dispatch with case, cond or a map of functions"
	case "meta", "with-meta", "vary-meta":
		return "values have no metadata: keep it in a map"
	case "sorted-map-by", "sorted-set-by":
		return "maps and sets keep one order: use sort-by for another"
	case "future", "promise", "deliver", "delay", "force":
		return "there are no futures: pmap and pcalls overlap tool calls"
	case "rand", "rand-int", "rand-nth", "shuffle", "random-uuid", "random-sample":
		return "there is no randomness: pass the numbers in as data"
	case "slurp", "spit", "read-line", "line-seq", "with-open", "load-file":
		return "there is no I/O: input is data/name, and all else goes through tool/name"
	case "instance?", "class":
		return "use type, or a predicate such as string? or map?"
	case "!=":
		return "write not="
	case "&&":
		return "write and"
	case "**", "expt":
		return "write pow"
	case "length", "len", "size":
		return "write count"
	case "doto", "time", "locking":
		return "values never change and nothing is timed: write the forms in a do or a let"
	case "pr", "newline", "flush", "with-out-str":
		return "println and prn print whole lines; print-str and pr-str give the text"
	case "import":
		return "the Java classes that exist need no import"
	case "use", "refer":
		return "the functions of clojure.string, clojure.set and clojure.walk need no require"
	case "bigdec", "rationalize", "numerator", "denominator", "with-precision":
		return "there are only integers and floats: use double, or count in cents"
	case "re-matcher", "re-groups":
		return "re-find and re-seq give the groups"
	case ".", "..":
		return `write a method with its dot: (.length "text")`
	case "True", "False":
		return "write " + strings.ToLower(name)
	case "new":
		return `write a constructor with a dot: (Exception. "message")`
	case "data":
		return "read an input as data/name"
	case "catch", "finally":
		return name + " belongs at the end of a try form"
	case "null", "None", "undefined":
		return "write nil"
	case "else":
		return "the last test of a cond is written :else"
	}
	switch {
	case strings.HasPrefix(name, "unchecked-"):
		return "integers grow instead of wrapping: use + - * and then mod or bit-and"
	case strings.HasSuffix(name, "Exception."), strings.HasSuffix(name, "Error."):
		return `write (ex-info "message" {:key value}) or (Exception. "message")`
	case strings.HasSuffix(name, "."):
		return "only exceptions and java.util.Date. have constructors: use literals, str, or parse-long and its kin"
	}
	return ""
}

func (p *parser) namespaces() []string {
	if p.config.Scope == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(p.config.Scope.Namespaces))
}

// choices lists what exists, after the nearest to name.
func choices(name, lead string, names []string) string {
	return strings.TrimSpace(nearest(name, names) + " " + listed(lead, names))
}

func listed(lead string, names []string) string {
	if len(names) > maxListed {
		names = append(names[:maxListed:maxListed], "…")
	}
	return lead + " " + strings.Join(names, " ")
}

// javaChoices takes only a cut name or another letter case for a typo: a near name in Java, as MAX_VALUE is to MIN_VALUE, means something else.
func javaChoices(name, lead string, names []string) string {
	if slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) || strings.HasPrefix(other, name) }) {
		return choices(name, lead, names)
	}
	return listed(lead, names)
}

func (p *parser) unknownNamespace(f *form, ns string) {
	names := append(p.namespaces(), "data", "tool", "clojure.core", "clojure.string", "clojure.set", "clojure.walk", "json",
		"Math", "Integer", "Long", "Double", "Float", "Boolean", "Character", "System", "LocalDate", "Instant", "Duration")
	p.fail(fault.InvalidForm, f, "there is no namespace %s here", clip(ns)).Hint = choices(ns, "there are:", names)
}

func (p *parser) unknownMember(f *form, ns, member string) {
	var members []string
	reason, short := fault.InvalidForm, rt.ShortName(ns)
	switch namespace := p.config.Scope.Namespace(ns); {
	case namespace != nil && namespace.Definitions[member] != nil:
		p.fail(reason, f, "%s/%s is private", ns, member).WithHint("define it with defn to export it")
		return
	case namespace != nil:
		members = slices.DeleteFunc(slices.Sorted(maps.Keys(namespace.Definitions)),
			func(name string) bool { return namespace.Definitions[name].Private })
	case short == "":
		p.unknownNamespace(f, ns)
		return
	default:
		if members = p.builtins.Members(short); isJava(short) {
			p.fail(fault.UnsupportedJavaMember, f, "%s has no %s", ns, clip(member)).Hint = javaChoices(member, "it has:", members)
			return
		}
	}
	p.fail(reason, f, "%s has no %s", ns, clip(member)).Hint = choices(member, "it has:", members)
}

func (p *parser) unknownMethod(f *form) {
	methods := slices.DeleteFunc(p.builtins.Members("core"), func(name string) bool { return !isMethod(name) })
	if name := f.Name(); '0' <= name[1] && name[1] <= '9' {
		p.fail(fault.UnsupportedMethod, f, "%s is read as a method", clip(name)).WithHint("a number starts with a digit: write 0%s", clip(name))
		return
	}
	p.fail(fault.UnsupportedMethod, f, "there is no method %s", clip(f.Name())).Hint = javaChoices(f.Name(), "there are:", methods)
}

func isMethod(name string) bool { return len(name) > 1 && name[0] == '.' && name[1] != '.' }

// isJava reports whether a name is that of a class, or of one's member, method or constructor.
func isJava(name string) bool {
	return isMethod(name) || 'A' <= name[0] && name[0] <= 'Z' && name != "NaN?" || strings.HasSuffix(name, ".")
}
