package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A transducer is a list of stages, and a stage is a call that still lacks its
// collection: the vector [map inc]. The stages are the captures of a function that refuses
// to be called. They run one after the other, or over a stream where the difference could show.
var stageList = eval.Builtin{Name: "transducer", Fn: refuseTransducerCall}

const catName = "cat"

var transducers = []eval.Builtin{{
	Name:     catName,
	Args:     "[& args]",
	Doc:      "Is the transducer that splices in the items of each input. It is passed, never called.",
	Examples: examples{{Source: `(into [] cat [[1 2] [3]])`, Want: `[1 2 3]`}},
	Fn:       refuseTransducerCall,
}, {
	Name: "sequence",
	Args: "[coll] [xform coll & colls]",
	Doc:  "Returns the items of coll, passed through a transducer if there is one. Several collections go to its first stage, as they go to map.",
	Examples: examples{
		{Source: `(sequence (comp (filter odd?) (map inc)) [1 2 3])`, Want: `[2 4]`},
		{Source: `(sequence (comp (map +) (filter odd?)) [1 2 3] [10 20])`, Want: `[11]`},
	},
	Fn:     sequence,
	Traits: callsFirst,
}, {
	Name:     "eduction",
	Args:     "[coll] [xform & xforms-then-coll]",
	Doc:      "Returns the items of its last argument, passed through each transducer in turn.",
	Examples: examples{{Source: `(eduction (filter odd?) (map inc) [1 2 3])`, Want: `[2 4]`}},
	Fn:       throughStages,
	Traits:   callsAny,
}}

func refuseTransducerCall(*eval.Thread, eval.Args) (value.Value, error) {
	return value.Nil, fault.New(fault.NotCallable, "a transducer cannot be called").
		WithHint("pass it to into, sequence or transduce; or was a collection left out, as in (map f)?")
}

// builtinName returns the name of the builtin that v is, or "".
func builtinName(v value.Value) string {
	if !v.Is(value.KindBuiltin) {
		return ""
	}
	return eval.BuiltinOf(v).Name
}

func isTransducer(v value.Value) bool {
	return v.Is(value.KindNative) && eval.BuiltinOf(v) == &stageList || builtinName(v) == catName
}

// newStage returns the transducer for a call of the named builtin without its collection.
func newStage(t *eval.Thread, name string, a eval.Args) (value.Value, error) {
	return stageList.Bind(&t.Heap, []value.Value{stageCall(t, name, a...)})
}

func stageCall(t *eval.Thread, name string, args ...value.Value) value.Value {
	call, slots := t.MakeVector(1 + len(args))
	if slots != nil {
		slots[0] = t.Builtins.Lookup(name).Value()
		copy(slots[1:], args)
	}
	return call
}

// stagesOf returns the stages of a transducer. As in Clojure, identity is the one with none.
func stagesOf(t *eval.Thread, xform value.Value) ([]value.Value, error) {
	switch name := builtinName(xform); {
	case name == "identity":
		return nil, nil
	case name == catName:
		return []value.Value{stageCall(t, "mapcat", t.Builtins.Lookup("identity").Value())}, t.Err()
	case isTransducer(xform):
		return xform.Captures(), nil
	}
	return nil, eval.Mismatch(xform, "expected a transducer").
		WithHint("make one by leaving out the collection, as in (map f); they cannot be hand-written")
}

// joinStages is comp for transducers.
func joinStages(t *eval.Thread, parts []value.Value) (value.Value, error) {
	all, _ := t.NewBuilder(0)
	for _, part := range parts {
		stages, err := stagesOf(t, part)
		if err != nil {
			return value.Nil, err
		}
		all.AddAll(stages)
		if t.Step(1) != nil {
			break
		}
	}
	return stageList.Bind(&t.Heap, all.Items())
}

// passStages replaces the sequence in a register with what a transducer makes of it: a vector or a stream.
func passStages(t *eval.Thread, xform value.Value, coll *value.Value) error {
	stages, err := stagesOf(t, xform)
	if err != nil {
		return err
	}
	*coll = t.Snapshot(*coll)
	if !coll.IsSeqable() && !coll.IsStream() {
		return eval.Mismatch(*coll, "a transducer runs over a collection")
	}
	if !coll.IsStream() && goItemByItem(t, stages) {
		*coll = t.Vec(*coll)
		*coll = t.Chain(*coll, value.Nil)
	}
	for _, stage := range stages {
		call, input := stage.Flat(), *coll
		*coll = value.Nil
		if *coll, err = t.Apply(call[0], call[1:], []value.Value{input}); err != nil {
			return err
		}
	}
	if !coll.IsStream() {
		*coll = t.Vec(*coll)
	}
	return t.Err()
}

// goItemByItem reports whether a stage may have effects, or may not need all that another gives it.
func goItemByItem(t *eval.Thread, stages []value.Value) bool {
	for i := 0; i < len(stages) && t.Step(1) == nil; i++ {
		name := builtinName(stages[i].At(0))
		if i > 0 && (name == "take" || name == "take-while") || mayHaveEffects(stages[i].At(1)) {
			return true
		}
	}
	return false
}

func mayHaveEffects(f value.Value) bool {
	switch f.Kind() {
	case value.KindClosure:
		return f.Code().Object.(eval.Code).HasEffects()
	case value.KindBuiltin, value.KindNative:
		return eval.BuiltinOf(f).Effects
	}
	return false
}

// throughStages passes the last argument through the others. The result is a stream only if that is one.
func throughStages(t *eval.Thread, a eval.Args) (value.Value, error) {
	last := len(a) - 1
	isLazy := a[last].IsStream()
	if !isLazy {
		if _, err := a.Seq(last); err != nil {
			return value.Nil, err
		}
	}
	xform, err := joinStages(t, a[:last])
	if err != nil {
		return value.Nil, err
	}
	t.Hold(xform)
	if err := passStages(t, xform, &a[last]); err != nil || isLazy {
		return a[last], err
	}
	err = whole(t, &a[last])
	return a[last].AsVector(), err
}

func sequence(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) <= 2 {
		return throughStages(t, a)
	}
	stages, err := stagesOf(t, a[0])
	if err != nil {
		return value.Nil, err
	}
	if len(stages) == 0 || builtinName(stages[0].At(0)) != "map" && builtinName(stages[0].At(0)) != "mapcat" {
		return value.Nil, fault.New(fault.ArityError, "several collections need a transducer that starts with map or mapcat")
	}
	t.Hold(stages[0])
	call := stages[0].Flat()
	if a[1], err = t.Apply(call[0], call[1:], a[1:]); err != nil {
		return value.Nil, err
	}
	if a[0], err = stageList.Bind(&t.Heap, stages[1:]); err != nil {
		return value.Nil, err
	}
	return throughStages(t, a[:2])
}
