package stdlib

import (
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// Tool returns the function that tool/name is.
func Tool(h *value.Heap, name string) (value.Value, error) {
	return toolFunc.Bind(h, []value.Value{h.NewString(name)})
}

// ToolName returns the name of the tool that v is, if it is one.
func ToolName(v value.Value) (string, bool) {
	if !v.Is(value.KindNative) || eval.BuiltinOf(v) != &toolFunc {
		return "", false
	}
	return v.Capture(0).Text(), true
}

// UnknownTool is the error for naming a tool that host, which may be nil, does not grant.
func UnknownTool(host eval.Host, name string) *fault.Error {
	name = value.Clip(name, 80)
	e := fault.New(fault.UnknownTool, "there is no tool/%s here", name)
	e.Hint = catalog.Of(host).Advice(name)
	return e
}

var toolFunc = eval.Builtin{Traits: hasEffects, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
	name := a[0].Capture(0).Text()
	if t.Host == nil || !t.Host.Grants(name) {
		return value.Nil, UnknownTool(t.Host, name)
	}
	args, err := toolArgs(t, name, a[1:])
	if err != nil {
		return value.Nil, err
	}
	t.Hold(args)
	return t.Host.CallTool(t, name, args)
}}

// toolArgs returns the arguments of a call as one map.
func toolArgs(t *eval.Thread, name string, a eval.Args) (value.Value, error) {
	switch {
	case len(a) == 1 && a[0].Is(value.KindMap):
		return a[0], nil
	case name == "call" && len(a) > 0 && len(a) <= 2 && a[0].Is(value.KindSymbol):
		server, tool := eval.Split(a[0].Text())
		if args := append(a[1:len(a):len(a)], value.EmptyMap)[0]; server != "" && args.Is(value.KindMap) {
			text := value.FrozenString
			return writtenMapOfArgs(t, eval.Args{text("server"), t.NewString(server), text("tool"), t.NewString(tool), text("args"), args})
		}
	}
	for i := 0; i < len(a); i += 2 {
		if !a[i].Is(value.KindKeyword) || i+1 == len(a) {
			return value.Nil, fault.New(fault.InvalidToolArgs, "tool/%s takes one map, or keywords and values in turn", name).
				WithHint("write (tool/%s {:key value})", name)
		}
	}
	return writtenMapOfArgs(t, a)
}
