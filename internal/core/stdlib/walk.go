package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var walking = []eval.Builtin{{
	Name:     "flatten",
	Args:     "[x]",
	Doc:      "Returns what is inside nested vectors, as one vector. Anything but a vector gives [].",
	Examples: examples{{Source: `(flatten [1 [2 [3]] {:a [4]}])`, Want: `[1 2 3 {:a [4]}]`}},
	Fn:       flatten,
}, {
	Name:     "tree-seq",
	Args:     "[branch? children root]",
	Doc:      "Returns the nodes of a tree, each before its children. It calls children on the nodes that pass branch?.",
	Examples: examples{{Source: `(tree-seq vector? seq [1 [2]])`, Want: `[[1 [2]] 1 [2] 2]`}},
	Fn:       treeSeq,
	Traits:   callsFirstTwo,
}, {
	Name:     "walk/walk",
	Args:     "[inner outer x]",
	Doc:      "Applies inner to each item of x, makes a collection of the same kind, and returns outer of that.",
	Examples: examples{{Source: `(walk inc #(apply + %) [1 2])`, Want: `5`}},
	Fn:       walkOneLevel,
	Traits:   callsFirstTwo,
}, {
	Name:     "walk/postwalk",
	Args:     "[f x]",
	Doc:      "Replaces each part of x by f of it, the innermost first. A map's parts are its [key value] pairs.",
	Examples: examples{{Source: `(postwalk #(if (number? %) (inc %) %) {:a [1]})`, Want: `{:a [2]}`}},
	Fn:       treeRewriter(bottomUp, callOnNode),
	Traits:   callsFirst,
}, {
	Name:     "walk/prewalk",
	Args:     "[f x]",
	Doc:      "Replaces x by f of it, and then does the same to each part of the result.",
	Examples: examples{{Source: `(prewalk #(if (= % 1) [2 3] %) [1])`, Want: `[[2 3]]`}},
	Fn:       treeRewriter(topDown, callOnNode),
	Traits:   callsFirst,
}, {
	Name:     "walk/postwalk-replace",
	Args:     "[replacements x]",
	Doc:      "Replaces each part of x that is a key of replacements by its value there, the innermost first.",
	Examples: examples{{Source: `(postwalk-replace {:a 1} [:a {:k :a}])`, Want: `[1 {:k 1}]`}},
	Fn:       treeRewriter(bottomUp, replaceNode),
}, {
	Name:     "walk/prewalk-replace",
	Args:     "[replacements x]",
	Doc:      "Is postwalk-replace, the outermost first.",
	Examples: examples{{Source: `(prewalk-replace {:a [:b] :b 1} [:a])`, Want: `[[1]]`}},
	Fn:       treeRewriter(topDown, replaceNode),
}, {
	Name:     "walk/keywordize-keys",
	Args:     "[x]",
	Doc:      "Turns the string keys of every map in x into keywords.",
	Examples: examples{{Source: `(keywordize-keys {"a" [{"b" "c"}]})`, Want: `{:a [{:b "c"}]}`}},
	Fn:       treeRewriter(bottomUp, keyConverter(value.KindString, value.KindKeyword)),
}, {
	Name:     "walk/stringify-keys",
	Args:     "[x]",
	Doc:      "Turns the keyword keys of every map in x into their names.",
	Examples: examples{{Source: `(stringify-keys {:a {:b :c}})`, Want: `{"a" {"b" :c}}`}},
	Fn:       treeRewriter(bottomUp, keyConverter(value.KindKeyword, value.KindString)),
}}

func flatten(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsStream() {
		return t.Lazily("flatten", a)
	}
	out, _ := t.NewBuilder(0)
	if a[0].Is(value.KindVector) {
		addLeaves(t, &out, a[0], 1)
	}
	return out.Done()
}

func addLeaves(t *eval.Thread, out *value.Builder, v value.Value, depth int) {
	for i := 0; i < v.Len() && t.Descend(depth) == nil; i++ {
		if x := t.Whole(v.At(i), depth); x.Is(value.KindVector) {
			addLeaves(t, out, x, depth+1)
		} else {
			out.Add(x)
		}
	}
}

// A treeLevel is a collection that a walk is inside. Walks that call the
// program keep their levels in a list, and not on Go's stack: the function may
// walk too, and the two depth limits would then multiply.
type treeLevel struct {
	parent *treeLevel
	child  *treeLevel // one that has been left, to use again
	node   value.Value
	items  value.Value // of node, as a vector
	next   int         // the index of the item to visit next
	depth  int
	held   int           // where what the level holds begins
	out    value.Builder // the new items, in a walk that rewrites, once one has changed
}

const treeLevelSize = 128

// enter returns the level below l, which may be nil, for a seqable node.
func (l *treeLevel) enter(t *eval.Thread, node value.Value) (*treeLevel, error) {
	held, depth := t.Hold(node), 1
	if l != nil {
		depth += l.depth
	}
	items := t.Vec(node)
	t.Hold(items)
	if t.Reserve(1, treeLevelSize) != nil || t.Descend(depth) != nil {
		return nil, t.Err()
	}
	var below *treeLevel
	if l != nil {
		below = l.child
	}
	if below == nil {
		below = &treeLevel{parent: l, depth: depth}
	}
	below.node, below.items, below.next, below.held = node, items, 0, held
	return below, nil
}

func (l *treeLevel) finished() bool { return l.next == l.items.Len() }

func (l *treeLevel) nextItem() value.Value {
	l.next++
	return l.items.At(l.next - 1)
}

// replace puts x in the place of the latest item. While that changes nothing, it allocates nothing.
// With levels used again, that makes a postwalk over rows 1.8 times as fast, in a third of the bytes.
func (l *treeLevel) replace(t *eval.Thread, x value.Value) {
	if l.out.Len() == 0 {
		// A copy of what holds a NaN is not equal to it, as the very same would be.
		if value.Identical(x, l.items.At(l.next-1)) && (!x.IsFloat() || !math.IsNaN(x.Float())) {
			return
		}
		t.Hold(x)
		l.out, _ = t.NewBuilder(l.items.Len())
		for i := range l.next - 1 {
			l.out.Add(l.items.At(i))
		}
	}
	l.out.Add(x)
}

// result returns the node with its items replaced.
func (l *treeLevel) result(t *eval.Thread) (value.Value, error) {
	if l.out.Len() == 0 {
		return l.node, t.Err()
	}
	items, err := l.out.Done()
	if err != nil {
		return value.Nil, err
	}
	return rebuild(t, l.node, items)
}

func (l *treeLevel) leave(t *eval.Thread) *treeLevel {
	t.Release(l.held)
	l.node, l.items, l.out = value.Nil, value.Nil, value.Builder{}
	if l.parent != nil {
		l.parent.child = l
	}
	if l.child != nil {
		l.child.child = nil // spare levels are not billed, so few may stay
	}
	return l.parent
}

func treeSeq(t *eval.Thread, a eval.Args) (value.Value, error) {
	for i := range 2 {
		if _, err := a.Func(i); err != nil {
			return value.Nil, err
		}
	}
	out, _ := t.NewBuilder(0)
	var level *treeLevel
	for node := a[2]; ; node = level.nextItem() {
		out.Add(node)
		children, err := childrenOf(t, a[0], a[1], node)
		if err == nil && children.Len() > 0 {
			level, err = level.enter(t, children)
		}
		if err != nil {
			return value.Nil, err
		}
		for level != nil && level.finished() {
			level = level.leave(t)
		}
		if level == nil {
			return out.Done()
		}
	}
}

func childrenOf(t *eval.Thread, isBranch, children, node value.Value) (value.Value, error) {
	verdict, err := t.Call1(isBranch, node)
	if err != nil || !verdict.Truthy() {
		return value.Nil, err
	}
	if node, err = t.Call1(children, node); err == nil {
		err = whole(t, &node)
	}
	if err == nil && !node.IsSeqable() {
		return value.Nil, eval.Mismatch(node, "the children of a node must be a collection")
	}
	return node, err
}

// rebuild returns a collection of like's kind with the items of a vector.
func rebuild(t *eval.Thread, like, items value.Value) (value.Value, error) {
	if like.IsEntry() {
		return t.NewEntry(items.At(0), items.At(1)), t.Err()
	}
	if like.Is(value.KindVector) {
		return items.Like(like), nil
	}
	defer t.Release(t.Hold(items))
	out := t.NewMapBuilderFor(like.Emptied(), items.Len())
	for x := range t.All(items) {
		// Keys that were apart stay apart, so they are put exactly, and not as conj would.
		switch {
		case like.Is(value.KindSet):
			out.Add(x)
		case isPair(x):
			out.Put(x.At(0), x.At(1))
		case x.Is(value.KindMap):
			for key, val := range t.InTurn(x) {
				out.Put(key, val)
			}
		case !x.IsNil():
			return value.Nil, notAnEntry(x)
		}
	}
	return out.Done()
}

func walkOneLevel(t *eval.Thread, a eval.Args) (value.Value, error) {
	for i := range 2 {
		if _, err := a.Func(i); err != nil {
			return value.Nil, err
		}
	}
	x := t.Whole(a[2], 0)
	if x.IsCollection() {
		items, err := mapItems(t, eval.Args{a[0], x})
		if err == nil {
			x, err = rebuild(t, x, items)
		}
		if err != nil {
			return value.Nil, err
		}
	}
	return t.Call1(a[1], x)
}

// A nodeRewrite returns what takes the place of a node, given the builtin's arguments.
type nodeRewrite func(t *eval.Thread, a eval.Args, node value.Value) (value.Value, error)

type walkDirection bool

const (
	topDown  walkDirection = false
	bottomUp walkDirection = true
)

// treeRewriter returns a builtin that rewrites every part of its last argument.
func treeRewriter(direction walkDirection, rewrite nodeRewrite) eval.Func {
	return func(t *eval.Thread, a eval.Args) (x value.Value, err error) {
		var level *treeLevel
		for x = a[len(a)-1]; t.Step(1) == nil; x = level.nextItem() {
			if direction == topDown {
				if x, err = rewrite(t, a, x); err != nil {
					return value.Nil, err
				}
			}
			x = t.Whole(x, 0)
			if x.IsCollection() && x.Len() > 0 {
				if level, err = level.enter(t, x); err != nil {
					return value.Nil, err
				}
				continue
			}
			// x has no parts, so it is done; and so is each level whose last item that makes.
			for {
				if direction == bottomUp {
					x, err = rewrite(t, a, x)
				}
				if err != nil || level == nil {
					return x, err
				}
				level.replace(t, x)
				if !level.finished() {
					break
				}
				if x, err = level.result(t); err != nil {
					return value.Nil, err
				}
				level = level.leave(t)
			}
		}
		return value.Nil, t.Err()
	}
}

func callOnNode(t *eval.Thread, a eval.Args, node value.Value) (value.Value, error) {
	if err := itemFuncArg(a); err != nil {
		return value.Nil, err
	}
	return t.Call1(a[0], node)
}

// replaceNode looks up exactly, since a flexible lookup would take every vector for a path.
func replaceNode(t *eval.Thread, a eval.Args, node value.Value) (value.Value, error) {
	replacements, err := a.Map(0)
	if err != nil {
		return value.Nil, err
	}
	if replacement, ok := t.Lookup(replacements, node); ok {
		return replacement, nil
	}
	return node, nil
}

func keyConverter(from, to value.Kind) nodeRewrite {
	return func(t *eval.Thread, _ eval.Args, node value.Value) (value.Value, error) {
		if !node.Is(value.KindMap) {
			return node, nil
		}
		defer t.Release(t.Hold(node))
		keys, vals := t.Entries(node)
		out := t.NewMapBuilderFor(node.Unranked(), len(keys))
		for i := 0; i < len(keys) && t.Err() == nil; i++ {
			key := keys[i]
			if key.Is(from) {
				if from == value.KindKeyword && t.Scan(key.Len()) == nil {
					_, name := eval.Split(key.Text())
					key = t.Substring(key, key.Len()-len(name), key.Len())
				}
				key = key.As(to)
			}
			out.Put(key, vals[i])
		}
		return out.Done()
	}
}
