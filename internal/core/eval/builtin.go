package eval

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A Func implements a builtin. The VM has checked the number of arguments and
// paid one step. Afterwards it releases what the builtin held, and adds the
// builtin's name and the place to an error.
type Func func(t *Thread, a Args) (value.Value, error)

// A Builtin is declared once: the arity check and its message, doc, the
// reference page and the example tests all come from here.
type Builtin struct {
	// Name is bare ("map"), or has the short name of a namespace ("str/join",
	// "json/parse-string", "Math/abs"), or is a method (".length") or a
	// constructor ("Exception."). See Table for the spellings that reach it.
	Name string
	// Prefixed denies a bare name to a member whose name programs want for their own, such as set/index.
	Prefixed bool
	// Args lists the call forms: "[coll] [f coll & colls]". A method's first is its receiver.
	Args     string
	Doc      string
	Examples []Example

	Fn Func
	// Edit stands in for Fn in a builtin that returns its first argument, changed.
	// It may believe that argument's claim to be owned, and vouches for its result's.
	Edit Func
	// Const stands in for Fn and Args in a constant, such as Math/PI.
	Const value.Value

	Traits

	rejects uint32 // bit n: not n arguments; the last bit stands for all larger counts
}

// An Example is a program and its printed value.
type Example struct{ Source, Want string }

// Value returns what the builtin's name evaluates to.
func (b *Builtin) Value() value.Value {
	if b.Fn == nil {
		return b.Const
	}
	return value.Static(b)
}

// Func returns Fn, or the Edit of a builtin that only compiled code calls.
func (b *Builtin) Func() Func {
	if b.Fn == nil {
		return b.Edit
	}
	return b.Fn
}

// BuiltinOf returns the builtin behind a value of KindBuiltin or KindNative.
func BuiltinOf(v value.Value) *Builtin { return value.BuiltinOf[Builtin](v) }

// Bind returns a function that calls b with itself in front of its arguments,
// so that b finds the captures in a[0].Captures(). The heap walk sees them too.
func (b *Builtin) Bind(h *value.Heap, captures []value.Value) (value.Value, error) {
	return h.NewNative(value.Static(b), captures)
}

// Accepts reports whether b takes n arguments.
func (b *Builtin) Accepts(n int) bool { return b.rejects>>min(n, 31)&1 == 0 }

// Forms returns how b is called: "(map f coll)".
func (b *Builtin) Forms() []string {
	if b.Args == "" {
		return []string{b.Name}
	}
	var forms []string
	for args := range b.arities() {
		forms = append(forms, "("+strings.TrimSpace(b.Name+" "+args)+")")
	}
	return forms
}

// arities yields what stands in each pair of brackets of Args.
func (b *Builtin) arities() iter.Seq[string] {
	return strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(b.Args, "["), "]"), "] [")
}

// ArityError is the error for a call with n arguments, which b does not accept.
func (b *Builtin) ArityError(n int) *fault.Error {
	e := fault.New(fault.ArityError, "%s cannot take %s", b.Name, Plural(n, "argument"))
	e.Builtin = b.Name
	return e.WithHint("write %s", strings.Join(b.Forms(), " or "))
}

// Plural returns "1 thing" or "2 things".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Prepare derives the rest of b from its declaration. A Table does so for its own.
func (b *Builtin) Prepare() {
	var accepts uint32
	for args := range b.arities() {
		fixed, _, variadic := strings.Cut(args, "&")
		bit := uint32(1)
		if fixed = strings.TrimSpace(fixed); fixed != "" {
			bit <<= 1 + strings.Count(fixed, " ")
		}
		accepts |= bit
		if variadic {
			accepts |= -bit
		}
	}
	b.rejects = ^accepts
	if edit := b.Edit; edit != nil {
		b.Fn = func(t *Thread, a Args) (value.Value, error) {
			if len(a) > 0 {
				a[0] = a[0].Shared()
			}
			return edit(t, a)
		}
	}
}

// A Topic is a chapter of the function reference.
type Topic struct {
	Title    string
	Builtins []Builtin
	// Later adds members of Java to Builtins when a program first names one that is missing,
	// so that other programs do not pay for them at start-up.
	Later func() []Builtin
}

// A Table finds builtins by name. Those of str, set, walk and regex are also
// bare, unless a bare one has their name; and every bare one is also in core.
type Table struct {
	topics []Topic
	names  map[string]*Builtin
	later  func() map[string]*Builtin
	core   func() []string // the members of core, which every hint for a typo reads
}

// NewTable takes over the declarations in topics.
func NewTable(topics []Topic) *Table {
	t := &Table{topics: topics, names: make(map[string]*Builtin, 768)}
	t.later = sync.OnceValue(t.declareLater)
	t.core = sync.OnceValue(func() []string { return t.findMembers("core") })
	for _, topic := range topics {
		for i := range topic.Builtins {
			b := &topic.Builtins[i]
			b.Prepare()
			t.names[b.Name] = b
			switch ns, bare := Split(b.Name); ns {
			case "str", "set", "walk", "regex":
				if t.names[bare] == nil && !b.Prefixed {
					t.names[bare] = b
				}
			}
		}
	}
	return t
}

func (t *Table) declareLater() map[string]*Builtin {
	names := make(map[string]*Builtin, 768)
	for i := range t.topics {
		if topic := &t.topics[i]; topic.Later != nil {
			members := topic.Later()
			for j := range members {
				members[j].Prepare()
			}
			topic.Builtins = slices.Concat(topic.Builtins, members)
			for j := len(topic.Builtins) - len(members); j < len(topic.Builtins); j++ {
				names[topic.Builtins[j].Name] = &topic.Builtins[j]
			}
		}
	}
	return names
}

// Topics returns every topic, with its Builtins.
func (t *Table) Topics() []Topic {
	t.later()
	return t.topics
}

func (t *Table) named(name string) *Builtin {
	if b := t.names[name]; b != nil || name == "" || name[0] != '.' && (name[0] < 'A' || name[0] > 'Z') {
		return b
	}
	return t.later()[name]
}

// Split parts a name into its namespace, which may be empty, and the rest.
func Split(name string) (ns, member string) {
	if i := strings.IndexByte(name, '/'); i > 0 && i < len(name)-1 {
		return name[:i], name[i+1:]
	}
	return "", name
}

// ShortName returns the short name of a builtin namespace under any of its spellings, or "".
func ShortName(name string) string {
	switch name {
	case "clojure.core", "core":
		return "core"
	case "clojure.string", "string", "str":
		return "str"
	case "clojure.set", "set":
		return "set"
	case "clojure.walk", "walk":
		return "walk"
	case "clojure.pprint":
		return "pprint"
	case "clojure.math":
		return "Math"
	case "clojure.edn", "edn":
		return "edn"
	case "clojure.lang.PersistentQueue", "PersistentQueue":
		return "PersistentQueue"
	case "clojure.data.json", "cheshire.core":
		return "json"
	case "regex", "json", "csv", "base64", "hash":
		return name
	}
	switch class := Class(name); class {
	case "Math", "Integer", "Long", "Double", "Float", "Boolean", "Character", "System", "LocalDate", "Instant", "Duration":
		return class
	case "String", "Pattern", "URLEncoder", "URLDecoder", "Base64", "StandardCharsets", "Locale", "UUID", "Thread",
		"LocalDateTime", "LocalTime", "OffsetDateTime", "ZonedDateTime", "YearMonth", "Year", "Date", "Period", "ZoneId", "ZoneOffset",
		"DayOfWeek", "Month", "ChronoUnit", "IsoFields", "TemporalAdjusters", "DateTimeFormatter", "TextStyle",
		"ChronoField", "WeekFields", "FormatStyle", "ResolverStyle", "StringBuilder", "Matcher", "MessageDigest", "URI",
		"BigDecimal", "RoundingMode", "MathContext", "BigInteger", "NumberFormat":
		return class
	}
	return ""
}

// Class returns the name of a Java class without its optional package.
func Class(name string) string {
	rest, ok := strings.CutPrefix(name, "java.")
	if !ok {
		return name
	}
	for _, pkg := range [...]string{"lang.", "time.temporal.", "time.format.", "time.", "util.regex.", "util.", "math.", "net.", "nio.charset.", "text.", "security."} {
		if class, ok := strings.CutPrefix(rest, pkg); ok {
			return class
		}
	}
	return name
}

// Lookup returns the builtin that a name reaches, or nil.
func (t *Table) Lookup(name string) *Builtin {
	if b := t.names[name]; b != nil {
		return b
	}
	if ns, member := Split(name); ns != "" {
		return t.Member(ShortName(ns), member)
	}
	if name == "Date." {
		return t.names["java.util.Date."]
	}
	return t.named(Class(name))
}

// Member returns a builtin of the namespace with that short name, or nil.
func (t *Table) Member(ns, member string) *Builtin {
	const longestName = 64
	if len(member) > longestName {
		return nil
	}
	if ns == "core" || ns == "pprint" && member == "pprint" {
		return t.named(member)
	}
	if ns == "Math" && strings.Contains(member, "-") { // as clojure.math spells these
		member = map[string]string{"to-degrees": "toDegrees", "to-radians": "toRadians", "floor-div": "floorDiv", "floor-mod": "floorMod"}[member]
	}
	return t.named(ns + "/" + member)
}

// Members returns the sorted names in the namespace with that short name.
func (t *Table) Members(ns string) []string {
	if ns == "core" {
		return slices.Clone(t.core())
	}
	return t.findMembers(ns)
}

func (t *Table) findMembers(ns string) (members []string) {
	for _, names := range [...]map[string]*Builtin{t.names, t.later()} {
		for name := range names {
			if in, member := Split(name); in == ns || in == "" && t.Member(ns, member) != nil {
				members = append(members, member)
			}
		}
	}
	slices.Sort(members)
	return slices.Compact(members)
}
