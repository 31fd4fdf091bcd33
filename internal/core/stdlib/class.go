package stdlib

import (
	"cmp"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A class is one of Java's or Clojure's, as instance? and defmethod know it.
type class struct {
	names string // separated by spaces; the first is that of class
	holds func(v value.Value) bool
}

// classes has those of values first, narrow before wide, and then the interfaces. Dates and exceptions go by their own names.
var classes = []class{
	{"java.lang.String CharSequence", isKind(value.KindString)},
	{"java.lang.Long Integer Short Byte", value.Value.IsInt},
	{"clojure.lang.BigInt BigInteger", isKind(value.KindBigInt)},
	{"java.lang.Double Float", value.Value.IsFloat},
	{"java.math.BigDecimal", value.Value.IsDecimal},
	{"java.lang.Boolean", isBoolean},
	{"clojure.lang.Keyword", isKind(value.KindKeyword)},
	{"clojure.lang.Symbol", isKind(value.KindSymbol)},
	{"clojure.lang.MapEntry IMapEntry Map$Entry", value.Value.IsEntry},
	{"clojure.lang.PersistentList IPersistentList", value.Value.IsList},
	{"clojure.lang.PersistentVector IPersistentVector APersistentVector", isVector},
	{"clojure.lang.PersistentArrayMap PersistentHashMap IPersistentMap APersistentMap Map", isKind(value.KindMap)},
	{"clojure.lang.PersistentHashSet IPersistentSet APersistentSet Set", isKind(value.KindSet)},
	{"clojure.lang.PersistentQueue", hasRole(value.Queue)},
	{"clojure.lang.LazySeq", hasRole(value.Stream)},
	{"clojure.lang.Atom IAtom", hasRole(value.Atom)},
	{"clojure.lang.Volatile", hasRole(value.Volatile)},
	{"clojure.lang.Delay", hasRole(value.Delay)},
	{"clojure.lang.Fn AFunction", value.Value.IsFunction},
	{"java.util.regex.Pattern", func(v value.Value) bool { return v.TypeName() == "regex" }},

	{"Character", func(v value.Value) bool { return v.Is(value.KindString) && v.Len() <= 4 && len([]rune(v.Text())) == 1 }},
	{"Number", value.Value.IsNumber},
	{"Ratio", isNothing},
	{"Named", func(v value.Value) bool { return v.Is(value.KindKeyword) || v.Is(value.KindSymbol) }},
	{"ISeq", func(v value.Value) bool { return v.IsList() || v.Role() == value.Stream }},
	{"Sequential List", isSequential},
	{"Associative", isAssociative},
	{"Sorted PersistentTreeMap PersistentTreeSet", value.Value.IsSorted},
	{"Collection", func(v value.Value) bool { return isSequential(v) || v.Is(value.KindSet) }},
	{"IPersistentCollection Seqable Iterable", func(v value.Value) bool { return v.IsCollection() || v.IsStream() }},
	{"IDeref", func(v value.Value) bool { return value.Atom <= v.Role() && v.Role() <= value.Delay }},
	{"IFn", eval.Callable},
	{"Object", isSome},
}

func isKind(kind value.Kind) func(value.Value) bool {
	return func(v value.Value) bool { return v.Is(kind) }
}

func hasRole(role value.Role) func(value.Value) bool {
	return func(v value.Value) bool { return v.Role() == role }
}

func withoutPackage(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func classNamed(name string) *class {
	for i := range classes {
		for known := range strings.FieldsSeq(classes[i].names) {
			if withoutPackage(known) == name {
				return &classes[i]
			}
		}
	}
	return nil
}

// A classValue is what class returns, or what the name of a class stands for.
type classValue struct {
	name   string
	sample value.Value // of the first: a value that the class holds
}

// TypeName implements value.Object.
func (*classValue) TypeName() string { return "class" }

// Print implements value.Object.
func (c *classValue) Print() (prefix, text, suffix string) { return "", c.name, "" }

// Trace implements value.Object.
func (c *classValue) Trace(w *value.Walker) {
	w.Add(classSize)
	w.VisitField(&c.sample)
}

// HoldsValues implements value.Container.
func (*classValue) HoldsValues() {}

// Compare implements value.Ordered.
func (c *classValue) Compare(other value.Object) (int, bool) {
	o, ok := other.(*classValue)
	if !ok {
		return 0, false
	}
	return cmp.Compare(withoutPackage(c.name), withoutPackage(o.name)), true
}

// Hash implements value.Ordered.
func (c *classValue) Hash() uint64 { return uint64(len(withoutPackage(c.name))) }

const classSize = 96

// Class returns what a symbol stands for after instance? or defmethod, or false if it is the name of no class.
func Class(h *value.Heap, name string) (value.Value, bool) {
	const longest = 64
	if len(name) > longest {
		return value.Nil, false
	}
	short := withoutPackage(name)
	isOwn := strings.HasSuffix(short, "Exception") || strings.HasSuffix(short, "Error") ||
		short == string(fault.Throwable) || short == string(fault.ExceptionInfo) ||
		short == "Date" || short == "StringBuilder" || eval.ShortName(short) != ""
	if short == "" || short[0] < 'A' || short[0] > 'Z' || classNamed(short) == nil && !isOwn {
		return value.Nil, false
	}
	return h.NewObject(&classValue{name: strings.Clone(name)}, classSize), true
}

func (c *classValue) holds(v value.Value) bool {
	name := withoutPackage(c.name)
	if known := classNamed(name); known != nil {
		return known.holds(v)
	}
	if e := exceptionOf(v); e != nil {
		return catches(name, e)
	}
	return withoutPackage(v.TypeName()) == name
}

func classOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	v, name := a[0], a[0].TypeName()
	if v.IsNil() {
		return value.Nil, nil
	}
	if e := exceptionOf(v); e != nil {
		name = string(e.Class)
	}
	for _, c := range classes {
		if first, _, _ := strings.Cut(c.names, " "); first != withoutPackage(first) && c.holds(v) {
			name = first
			break
		}
	}
	return t.NewObject(&classValue{name: name, sample: v.Shared()}, classSize), t.Step(len(classes) / 4)
}

func isInstance(t *eval.Thread, a eval.Args) (value.Value, error) {
	c, ok := a[0].Object().(*classValue)
	if !ok {
		return value.Nil, a.Want(0, "a class")
	}
	return value.Bool(c.holds(a[1])), t.Step(len(classes))
}

func className(t *eval.Thread, a eval.Args, spell func(string) string) (value.Value, error) {
	c, ok := a[0].Object().(*classValue)
	if !ok {
		return value.Nil, a.Want(0, "a class")
	}
	return t.NewString(spell(c.name)), nil
}

// width is greater for a class that holds all that another does, and more.
func (c *classValue) width() int {
	name := withoutPackage(c.name)
	known := classNamed(name)
	for i := range classes {
		if &classes[i] == known {
			return i
		}
	}
	width := 0 // an exception is narrower for each class that it extends
	for _, parent := range [...]fault.Class{fault.Throwable, fault.Exception, fault.Runtime, fault.IllegalArgument, fault.IndexOutOfBounds} {
		if parent != fault.Class(name) && fault.Class(name).Extends(parent) {
			width--
		}
	}
	return width
}
