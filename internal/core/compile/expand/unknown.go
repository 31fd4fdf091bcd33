package expand

import (
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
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
	if p.unbound == nil && p.Err == nil {
		p.unbound = p.notDefined(f, name)
		p.unbound.Cause = eval.UnboundNames{name}
	}
	if p.unbound == nil {
		return
	}
	if names := p.unbound.Cause.(eval.UnboundNames); len(names) < maxUnbound && !slices.Contains(names, name) { //nolint:errorlint // set above
		p.unbound.Cause = append(names, name)
		if p.Unbound != nil {
			p.notDefined(f, name) //nolint:errcheck // it has been collected
		}
	}
}

func (p *parser) notDefined(f *form, name string) *fault.Error {
	e := fault.New(fault.UnboundVar, "%s is not defined", name).At(p.place(f.Start))
	e.Hint = p.suggest(name)
	if p.Unbound != nil {
		*p.Unbound = append(*p.Unbound, e)
	}
	return e
}

func (p *parser) suggest(name string) string {
	for _, ns := range p.namespaces() {
		if d := p.Scope.Namespace(ns).Definitions[name]; d != nil && !d.Private {
			return "write " + d.Ref()
		}
	}
	if hint := leftOut(name); hint != "" {
		return hint
	}
	if p.Member == nil && p.Host != nil && p.Host.Grants(name) { // a component is compiled with every name granted
		return "write tool/" + name
	}
	if special(name) != nil || macro(name) != nil {
		return name + " is a special form and not a value: wrap it, as in (fn [x y] (" + name + " x y))"
	}
	var names []string
	for _, b := range p.bindings[max(0, len(p.bindings)-maxCandidates):] {
		names = append(names, b.name)
	}
	for _, g := range p.parts.Globals[:min(len(p.parts.Globals), maxCandidates)] {
		names = append(names, g.Name)
	}
	names = append(names, p.earlier.Names[:min(len(p.earlier.Names), maxCandidates)]...)
	names = append(names, slices.Sorted(maps.Keys(p.Funcs))...)
	if m := p.Member; m != nil {
		names = append(names, slices.Sorted(maps.Keys(m.Home.Definitions))...)
	}
	for _, ns := range [...]string{"json", "Math"} {
		if p.builtins.Member(ns, name) != nil {
			return "write " + ns + "/" + name
		}
	}
	names = append(names, slices.DeleteFunc(p.builtins.Members("core"), isMethod)...)
	return nearest(name, append(names, eval.SpecialNames()...))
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

func (p *parser) namespaces() []string {
	if p.Scope == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(p.Scope.Namespaces))
}

// choices lists what exists, after what to write instead, or else after the nearest to name.
func choices(instead, name, lead string, names []string) string {
	if instead != "" {
		return instead + "; " + listed(lead, names)
	}
	return strings.TrimSpace(nearest(name, names) + " " + listed(lead, names))
}

func listed(lead string, names []string) string {
	if len(names) > maxListed {
		names = append(names[:maxListed:maxListed], "…")
	}
	return lead + " " + strings.Join(names, " ")
}

// javaChoices takes only a cut name or another letter case for a typo: a near name in Java, as MAX_VALUE is to MIN_VALUE, means something else.
func javaChoices(instead, name, lead string, names []string) string {
	if instead != "" {
		return instead
	}
	if slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) || strings.HasPrefix(other, name) }) {
		return choices("", name, lead, names)
	}
	return listed(lead, names)
}

func (p *parser) unknownNamespace(f *form, ns string) {
	names := append(p.namespaces(), "data", "tool", "clojure.core", "clojure.string", "clojure.set", "clojure.walk", "json",
		"clojure.edn", "csv", "base64", "hash",
		"Math", "Integer", "Long", "Double", "Float", "Boolean", "Character", "System", "LocalDate", "Instant", "Duration",
		"String", "LocalDateTime", "ZonedDateTime", "ZoneId", "Period", "ChronoUnit", "DateTimeFormatter", "URLEncoder", "Base64", "UUID")
	p.fail(fault.InvalidForm, f, "there is no namespace %s here", clip(ns)).Hint = choices(namespaceLeftOut(ns), ns, "there are:", names)
}

func (p *parser) unknownMember(f *form, ns, member string) {
	var members []string
	reason, short := fault.InvalidForm, eval.ShortName(ns)
	switch namespace := p.Scope.Namespace(ns); {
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
		members = p.builtins.Members(short)
		if isJava(short) {
			p.fail(fault.UnsupportedJavaMember, f, "%s has no %s", ns, clip(member)).Hint = javaChoices(memberLeftOut(short, member), member, "it has:", members)
			return
		}
	}
	p.fail(reason, f, "%s has no %s", ns, clip(member)).Hint = choices(memberLeftOut(short, member), member, "it has:", members)
}

func (p *parser) unknownMethod(f *form) {
	methods := slices.DeleteFunc(p.builtins.Members("core"), func(name string) bool { return !isMethod(name) })
	if name := f.Name(); '0' <= name[1] && name[1] <= '9' {
		p.fail(fault.UnsupportedMethod, f, "%s is read as a method", clip(name)).WithHint("a number starts with a digit: write 0%s", clip(name))
		return
	}
	// There are too many to list, so those that start alike come first.
	start := f.Name()[:min(len(f.Name()), len(".get"))]
	first, _ := slices.BinarySearch(methods, start)
	methods = slices.Concat(methods[first:], methods[:first])
	p.fail(fault.UnsupportedMethod, f, "there is no method %s", clip(f.Name())).Hint = javaChoices(methodLeftOut(f.Name()), f.Name(), "there are:", methods)
}

func isMethod(name string) bool { return len(name) > 1 && name[0] == '.' && name[1] != '.' }

// isJava reports whether a name is that of a class, or of one's member, method or constructor.
func isJava(name string) bool {
	return isMethod(name) || 'A' <= name[0] && name[0] <= 'Z' && name != "NaN?" || strings.HasSuffix(name, ".")
}
