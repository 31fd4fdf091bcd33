package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
)

// A rule is all that the checker knows of some builtins. A test calls each with values of
// every kind, and fails if one survives what its rule refuses, or returns what the rule does not give.
type rule struct {
	names string
	// takes has a word for each number of arguments, with a letter of needs for each. A * repeats the letter before it.
	// The rule says nothing of a call that no word fits.
	takes string
	gives flow
}

// A flow returns the result of a call. It has checked the functions that the builtin calls.
type flow func(c *checker, n *ir.Node, args []*Shape) *Shape

// A need is what an argument must be, if the call is not to fail.
type need struct {
	kinds kinds
	name  string
}

func needOf(letter byte) need {
	switch letter {
	case 'n':
		return need{isNumber, "a number"}
	case 'N':
		return need{isNumber | isNil, "a number"}
	case 'o':
		return need{isNumber | isInstant, "a number"}
	case 's':
		return need{isString, "a string"}
	case 't':
		return need{isName | isNumber | isBoolean | isInstant, "a string"}
	case 'c':
		return need{isSeqable, "a collection"}
	case 'v':
		return need{isSeq | isString | isNil, "a vector, a string or nil"}
	case 'm':
		return need{isMap | isNil, "a map"}
	case 'a':
		return need{isMap | isSeq | isNil, "a map or a vector"}
	case 'e':
		return need{isMap | isSeq | isNil, "a map"}
	case 'f':
		return need{isCallable, "a function"}
	case 'k':
		return need{isCallable | isString, "a function, a key or a path"}
	}
	return need{kinds: isAnything}
}

func ruleList() []rule {
	return []rule{
		{"+ * +' *'", "n*", always(number)},
		{"- / -' inc dec inc' dec' quot rem mod abs min max", "nn*", always(number)},
		{"floor ceil round trunc sqrt pow double float", "n nn", always(number)},
		{"int long", "_", always(number)},
		{"Math/round Math/floor Math/ceil Math/abs Math/sqrt Math/pow", "n nn", always(number)},
		{"<", "oo oo_*", ordered(-1, -1)},
		{"<=", "oo oo_*", ordered(-1, 0)},
		{">", "oo oo_*", ordered(1, 1)},
		{">=", "oo oo_*", ordered(0, 1)},
		{"zero?", "N", signed(0)},
		{"pos?", "N", signed(1)},
		{"neg?", "N", signed(-1)},
		{"even? odd?", "N", always(boolean)},
		{"compare", "__", always(number)},
		{"= ==", "__", equality},
		{"not=", "__", inequality},

		{"nil?", "_", testFor(isNil)},
		{"some?", "_", testFor(isAnything &^ isNil)},
		{"not", "_", testFor(isFalsy)},
		{"boolean", "_", testFor(isAnything &^ isFalsy)},
		{"true?", "_", testFor(isTrue)},
		{"false?", "_", testFor(isFalse)},
		{"boolean?", "_", probeFor(isBoolean, 0)},
		{"number?", "_", probeFor(isNumber, 0)},
		{"int? integer? float? double? decimal? nat-int? pos-int? neg-int? rational?", "_", probeFor(0, isNumber)},
		{"string?", "_", probeFor(isString, 0)},
		{"keyword?", "_", probeFor(isKeyword, 0)},
		{"map?", "_", probeFor(isMap, 0)},
		{"set?", "_", probeFor(isSet, 0)},
		{"coll?", "_", probeFor(isCollection, 0)},
		{"sequential?", "_", probeFor(isSeq, 0)},
		{"vector? list? seq?", "_", probeFor(0, isSeq)},
		{"type", "_", always(murky)},

		{"str pr-str", "_*", always(text)},
		{"format", "s_*", always(text)},
		{"name json/generate-string", "_", always(text.orNil())},
		{"str/join", "c _c", always(text)},
		{"subs", "sn snn", always(text)},
		{"str/trim str/triml str/trimr", "s", always(text)},
		{"str/upper-case str/lower-case str/capitalize", "t", always(text)},
		{"str/replace str/replace-first", "t__", always(text)},
		{"str/includes? str/starts-with? str/ends-with?", "ts", always(boolean)},
		{"str/blank?", "_", always(boolean)},
		{"str/split str/split-lines", "s s_ s__", always(seqOf(text))},
		{"re-find re-matches re-seq", "_s", always(unknown)},
		{"parse-long parse-double", "_", always(maybeNum)},
		{"keyword", "_", always(keyword.orNil())},
		{"println prn print", "_*", always(null)},
		{"throw", "_", always(never)},

		{"get", "__ ___", func(c *checker, n *ir.Node, a []*Shape) *Shape { return c.get(n, a[0], a[1], a[2:]...) }},
		{"get-in", "_c _c_", func(c *checker, n *ir.Node, a []*Shape) *Shape { return c.path(n, a[0], a[1], a[2:]...) }},
		{"contains?", "c_", contains},
		{"find", "__", findEntry},
		{"count", "c", count},
		{"empty?", "c", isEmpty},
		{"seq", "c", seq},
		{"not-empty", "c", func(_ *checker, _ *ir.Node, a []*Shape) *Shape { return a[0].orNil() }},
		{"first key", "c", itemAt(0)},
		{"second val", "c", itemAt(1)},
		{"last peek rand-nth", "c", itemAt(-1)},
		{"nth", "cn cn_", nth},
		{"identity doall", "_", first},

		{"vector list", "_*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.tuple(a...) }},
		{"range", "n nn nnn", always(seqOf(number))},
		{"vec rest reverse distinct dedupe shuffle", "c", sameItems},
		{"sort", "c _c", sorting},
		{"flatten", "_", flatten},
		{"next butlast", "c", orNil(sameItems)},
		{"take drop", "n nc", staged(sameItems)},
		{"take-last", "nc", orNil(sameItems)},
		{"subvec", "cn cnn", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return seqOf(c.itemOf(a[0])) }},
		{"partition partition-all", "nc nnc", func(c *checker, n *ir.Node, a []*Shape) *Shape { return seqOf(sameItems(c, n, a)) }},
		{"set", "c", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return setOf(c.itemOf(a[0])) }},
		{"concat", "c*", concat},
		{"cons", "_c", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return seqOf(c.join(a[0], c.itemOf(a[1]))) }},
		{"conj", "__*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.extend(a[0], c.joinAll(a[1:])) }},
		{"into", "_c __c", into},

		{"map mapv pmap", "f fc f___*", staged(mapping)},
		{"map-indexed", "f fc", staged(indexed)},
		{"mapcat", "f fc", staged(func(c *checker, n *ir.Node, a []*Shape) *Shape { return seqOf(c.itemOf(c.eachResult(n, a))) })},
		{"keep", "f fc", staged(func(c *checker, n *ir.Node, a []*Shape) *Shape { return seqOf(c.eachResult(n, a).without(isNil)) })},
		{"filter filterv take-while", "f fc", staged(selecting(isAnything &^ isFalsy))},
		{"remove", "f fc", staged(selecting(isFalsy))},
		{"drop-while", "fc", selecting(isAnything)},
		{"some", "fc", func(c *checker, n *ir.Node, a []*Shape) *Shape { return c.eachResult(n, a).orNil() }},
		{"every? not-any? not-every?", "fc", quantifier},
		{"run!", "fc", func(c *checker, n *ir.Node, a []*Shape) *Shape { return after(c.eachResult(n, a), null) }},
		{"reduce", "fc f_c", reduce},
		{"reduce-kv", "f_e", reduceKV},
		{"transduce", "_f_c", func(c *checker, n *ir.Node, a []*Shape) *Shape {
			c.fold(n, a[1], a[2], c.itemOf(c.through(a[0], a[3])))
			return unknown
		}},
		{"partition-by", "fc", func(c *checker, n *ir.Node, a []*Shape) *Shape { return seqOf(sortBy(c, n, a)) }},
		{"min-key max-key", "f__*", extreme},
		{"tree-seq", "ff_", treeSeq},
		{"iteration", "f_*", iteration},
		{"pcalls", "_*", parallel},
		{"apply", "f_ f__*", applying},
		{"sort-by", "kc k_c", sortBy},
		{"distinct-by", "kc", sortBy},
		{"min-by max-by", "kc", func(c *checker, n *ir.Node, a []*Shape) *Shape { return sortBy(c, n, a).item.orNil() }},
		{"group-by", "kc", groupBy},
		{"frequencies", "c", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return tableOf(c.itemOf(a[0]), number) }},
		{"sum", "c", total(number)},
		{"sum-by", "kc", total(number)},
		{"avg", "c", total(maybeNum)},
		{"avg-by", "kc", total(maybeNum)},

		{"hash-map array-map", "_*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.pairs(a) }},
		{"zipmap", "cc", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return tableOf(c.itemOf(a[0]), c.itemOf(a[1])) }},
		{"keys", "e", keys},
		{"vals", "e", vals},
		{"assoc", "a__ ___*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.assoc(a[0], a[1:]...) }},
		{"assoc-in", "___", assocIn},
		{"update", "__f_*", func(c *checker, n *ir.Node, a []*Shape) *Shape { return c.update(n, a, a[1:2]) }},
		{"update-in", "__f_*", func(c *checker, n *ir.Node, a []*Shape) *Shape { return c.update(n, a, a[1].keys()) }},
		{"update-vals", "mf", updateVals},
		{"dissoc", "__*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.dissoc(a[0], a[1:]) }},
		{"merge", "_*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.merge(a) }},
		{"select-keys", "_c", selectKeys},

		{"comp", "__*", composing},
		{"juxt", "ff*", juxtaposing},
		{"complement", "f", complement},
		{"every-pred", "ff*", everyPred},
		{"fnil", "f__*", fnil},
		{"partial", "f_*", partial},
	}
}

// rules has the rule of each builtin that has one, also of the run-time halves of special forms.
var rules = sync.OnceValue(func() map[*eval.Builtin]*parsedRule {
	all := map[*eval.Builtin]*parsedRule{}
	add := func(b *eval.Builtin, takes string, gives flow) { all[b] = &parsedRule{strings.Fields(takes), gives} }
	for _, r := range ruleList() {
		for name := range strings.FieldsSeq(r.names) {
			add(stdlib.Table().Lookup(name), r.takes, r.gives)
		}
	}
	for _, b := range [...]*eval.Builtin{&stdlib.Return, &stdlib.Fail, &stdlib.NoMatch, &stdlib.AssertionFailed} {
		add(b, "_*", always(never))
	}
	add(&stdlib.Items, "c", first)
	add(&stdlib.PatternItem, "v_", nth)
	add(&stdlib.PatternRest, "v_", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return seqOf(c.itemOf(a[0])).orNil() })
	add(&stdlib.MapLiteral, "_*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return c.pairs(a) })
	add(&stdlib.SetLiteral, "_*", func(c *checker, _ *ir.Node, a []*Shape) *Shape { return setOf(c.joinAll(a)) })
	return all
})

type parsedRule struct {
	takes []string
	gives flow
}

// letters returns the word for n arguments, without its *. The last letter stands for any later ones.
func (r *parsedRule) letters(n int) (string, bool) {
	for i := 0; r != nil && i < len(r.takes); i++ {
		if word, repeats := strings.CutSuffix(r.takes[i], "*"); len(word) == n || repeats && n >= len(word)-1 {
			return word, true
		}
	}
	return "", false
}

func (c *checker) builtin(n *ir.Node, b *eval.Builtin, args []*Shape) *Shape {
	if !b.Accepts(len(args)) {
		c.report(n, "arity", wrongForm, func() *fault.Error { return b.ArityError(len(args)) })
		return unknown
	} else if n.Builtin != b {
		c.pass(n, "arity")
	}
	if f, ok := c.Funcs[b]; ok {
		return c.callFunc(n, b, f, args)
	}
	r := c.rules[b]
	letters, ok := r.letters(len(args))
	if !ok {
		c.release(args, c.hasTry)
		if slices.Contains(args, murky) || b.TakesClass || b.Name == "class" || strings.HasSuffix(b.Name, "?") {
			return murky
		}
		return unknown
	}
	for i, arg := range args {
		letter := letters[min(i, len(letters)-1)]
		if want := needOf(letter); !arg.may(want.kinds) && (letter != 't' || !arg.may(isSeq) || arg.declared) { // a stream is taken as text
			if !c.SparesNil || arg.kinds != isNil || arg.miss != nil {
				c.report(n, b.Name, wrongKind, func() *fault.Error { return wrongArgument(b, args, i, want) })
			}
			return unknown
		}
	}
	if strings.Trim(letters, "_") != "" {
		c.pass(n, b.Name)
	}
	c.pay(0, shapeSize/2) // for the result, which is often no new shape
	result := r.gives(c, n, args)
	if result == boolean && slices.Contains(args, murky) {
		return murky
	}
	return result
}

func wrongArgument(b *eval.Builtin, args []*Shape, i int, want need) *fault.Error {
	got := args[i]
	e := fault.New(fault.TypeError, "%s: argument %d must be %s, but is %v", b.Name, i+1, want.name, got)
	if strings.HasPrefix(b.Name, "Math/") {
		e.Reason = fault.JavaTypeError
	}
	switch {
	case b == &stdlib.Items:
		e.Message = "only a collection can be looped over, but this is " + got.String()
	case b.Name == "":
		e.Reason, e.Message = fault.DestructureError, "a vector pattern needs "+want.name+", but this is "+got.String()
		return e.WithHint("take a map apart with {:keys [a b]}, or its entries with (seq m)")
	case len(args) == 1:
		e.Message = b.Name + ": the argument must be " + want.name + ", but is " + got.String()
	}
	isOrder := want.kinds&isInstant != 0 && want.kinds&isString == 0 || b.Name == "min" || b.Name == "max"
	switch isSum := want.kinds&^(isNil|isInstant) == isNumber; {
	case got.kinds == isNil && got.miss != nil:
		e.Hint = got.miss.String()
	case got.may(isMap) && got.record.envelope:
		e.Hint = "this is a tool's answer, and what it gave is under :value"
	case isOrder && got.may(isString) && slices.ContainsFunc(args, func(s *Shape) bool { return s.isOrNil(isInstant) }):
		e.Hint = "Instant/parse makes an instant of text"
	case isOrder && got.may(isString|isInstant):
		e.Hint = "compare orders text and dates, as in (neg? (compare a b)); parse-long and parse-double read a number from text"
	case isSum && got.may(isString):
		e.Hint = "parse-long and parse-double read a number from text, and str joins text"
	case isSum && got.may(isSeq):
		e.Hint = "count gives the number of items, and apply passes them as arguments"
	case want.kinds&^isNil == isString && got.isOrNil(isMap) && len(got.record.fields) == 1:
		e.Hint = "the text is probably under " + asKey(got.record.fields[0].name)
	case want.kinds&^isNil == isString && got.may(isNumber|isKeyword):
		e.Hint = "str makes a string of a number, and name of a keyword"
	case b.Name != "":
		e.Hint = "write " + strings.Join(b.Forms(), " or ")
	}
	return e
}
