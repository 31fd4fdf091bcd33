package stdlib

import (
	"encoding"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"sync"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

// How a saved session holds builtins and their objects. The names here are stored, so none may change.

// hidden names the builtins that are not in the Table. No name of the Table's has a space.
func hidden() map[string]*eval.Builtin {
	return map[string]*eval.Builtin{
		"of constantly": &constantFunc, "of comp": &composition, "of partial": &partialFunc, "of fnil": &nilFiller,
		"of complement": &negation, "of juxt": &juxtaposition, "of every-pred": &allTests, "of some-fn": &anyTest,
		"of comparator": &predicateOrder, "of memoize": &memoized, "of completing": &completed,
		"of defmulti": &multimethod, "of tool": &toolFunc, "of transducer": &stageList,

		"twins' split": &splitStream, "twins' chain": &chainStream,

		"form with-precision": &WithPrecision, "form with-out-str": &WithOutStr, "form map": &MapLiteral, "form set": &SetLiteral,
		"form return": &Return, "form fail": &Fail, "form no match": &NoMatch, "form assert": &AssertionFailed,
		"form catch": &Catches, "form resume": &Resume, "form defmulti": &DefMulti, "form defmethod": &DefMethod,
		"form lazy-seq": &LazySeq, "form range": &Naturals, "form delay": &Delay, "form time": &Time,
		"pattern item": &PatternItem, "pattern rest": &PatternRest, "pattern options": &PatternOptions,
		"loop items": &Items, "loop pieces": &Pieces, "loop step": &FoldStep, "loop entries": &Entries,
		"edit assoc": &assocOwned, "edit assoc-in": &assocAtKeys, "edit update-in": &updateAtKeys,
	}
}

type stableNames struct {
	values map[string]value.Value
	names  map[value.Identity]string
}

var stable = sync.OnceValue(func() stableNames {
	s := stableNames{map[string]value.Value{}, map[value.Identity]string{}}
	add := func(name string, v value.Value) { s.values[name], s.names[v.Identity()] = v, name }
	for _, topic := range Table().Topics() {
		for i := range topic.Builtins {
			add(topic.Builtins[i].Name, topic.Builtins[i].Value())
		}
	}
	for name, b := range hidden() {
		add(name, value.Static(b))
	}
	return s
})

// StableName returns the name under which a builtin or a constant is saved, if v is one.
func StableName(v value.Value) (string, bool) {
	name, ok := stable().names[v.Identity()]
	return name, ok
}

// StablyNamed is the reverse of StableName.
func StablyNamed(name string) (value.Value, bool) {
	v, ok := stable().values[name]
	return v, ok
}

// DescribeObject returns the form of an object that only builtins make, if v is one.
func DescribeObject(h *value.Heap, v value.Value) (image.Form, bool) {
	form := func(kind string, parts ...value.Value) (image.Form, bool) {
		return image.Form{Kind: kind, Parts: parts}, true
	}
	switch o := v.Object().(type) {
	case *eval.Regex:
		return form("regex", h.NewString(o.String()))
	case *eval.Reduced:
		return form("reduced", o.Value)
	case *eval.Program:
		return form("program", h.NewString(o.Source))
	case *classValue:
		return form("class", h.NewString(o.name), o.sample)
	case *javaObject:
		return form("instance", h.NewString(o.class), o.parts[0], o.parts[1], o.cell)
	case *value.StringBuilder:
		return form("string-builder", o.Cell())
	case *decimalFormat:
		return form("decimal-format", h.NewString(o.pattern))
	case base64Coder:
		probe := o.encoding.EncodeToString([]byte{0xfb})
		return form("base64", value.Bool(probe[0] == '-'), value.Bool(len(probe) == 4))
	case *digestState:
		state, err := o.hash.(encoding.BinaryMarshaler).MarshalBinary()
		return image.Form{Kind: "digest", Parts: []value.Value{h.NewString(hex.EncodeToString(state))}}, err == nil
	case *javatime.Formatter:
		zone := value.Nil
		if o.Zone != nil {
			zone = h.NewObject(o.Zone, javatime.ZoneSize)
		}
		return form("date-format", h.NewString(o.Pattern), zone, value.Bool(o.Strict), value.Bool(o.Simple))
	case *javatime.Adjuster:
		return form("adjuster", h.NewString(o.Start), value.Int(int64(o.Weeks)), value.Int(int64(o.Direction)), value.Int(int64(o.Weekday)))
	}
	if text, ok := v.BufferText(); ok {
		return form("buffer", h.NewString(text))
	}
	return image.Form{}, false
}

// BuildObject is the reverse of DescribeObject.
func BuildObject(t *eval.Thread, kind string, p []value.Value) (value.Value, error) {
	is := func(name, pattern string) bool { return kind == name && image.Match(p, pattern) }
	switch {
	case is("regex", "s"):
		return eval.NewRegex(&t.Heap, p[0].Text())
	case is("reduced", "."):
		return t.NewObject(&eval.Reduced{Value: p[0]}, value.Size), nil
	case is("program", "s"):
		return t.NewObject(&eval.Program{Source: p[0].Text()}, value.Size), nil
	case is("class", "s."):
		return t.NewObject(&classValue{name: p[0].Text(), sample: p[1]}, classSize), nil
	case is("instance", "s..o") && p[3].Role() == value.Volatile:
		return t.NewObject(&javaObject{class: p[0].Text(), parts: [2]value.Value(p[1:3]), cell: p[3]}, javaObjectSize), nil
	case is("string-builder", "o") && p[0].Role() == value.Volatile:
		return t.StringBuilderIn(p[0]), nil
	case is("buffer", "s"):
		return t.NewBuffer(p[0]), t.Err()
	case is("decimal-format", "s"):
		return newDecimalFormat(t, p)
	case is("base64", ".."):
		coder := base64Coder{base64.StdEncoding}
		if p[0].Truthy() {
			coder.encoding = base64.URLEncoding
		}
		if !p[1].Truthy() {
			coder = coder.unpadded()
		}
		return t.NewObject(coder, value.Size), nil
	case is("digest", "s"):
		return buildDigest(t, p[0].Text())
	case is("date-format", "s..."):
		zone, _ := p[1].Object().(*javatime.Zone)
		f := &javatime.Formatter{Pattern: p[0].Text(), Zone: zone, Strict: p[2].Truthy(), Simple: p[3].Truthy()}
		return t.NewObject(f, f.Bytes()), nil
	case is("adjuster", "siii"):
		return newAdjuster(t, p[0].Text(), int(p[1].Int()), int(p[2].Int()), int(p[3].Int())), nil
	}
	return value.Nil, image.ErrDamaged
}

// buildDigest tries each algorithm, since a state begins by saying whose it is.
func buildDigest(t *eval.Thread, text string) (value.Value, error) {
	state, _ := hex.DecodeString(text)
	for _, name := range [...]string{"MD5", "SHA-1", "SHA-256", "SHA-512"} {
		h := hashNamed(value.FrozenString(name))()
		if h.(encoding.BinaryUnmarshaler).UnmarshalBinary(state) == nil {
			return t.NewObject(&digestState{h.(hash.Cloner)}, digestSize), nil
		}
	}
	return value.Nil, image.ErrDamaged
}
