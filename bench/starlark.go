package main

import (
	"encoding/json"
	"regexp"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// loadStarlark runs the module once. A run is then a call of its main(data).
func loadStarlark(source string, data []byte) (program, error) {
	thread := new(starlark.Thread)
	options := &syntax.FileOptions{Recursion: true, While: true, Set: true}
	modules := starlark.StringDict{"json": starjson.Module, "re": starlarkRegexps()}
	globals, err := starlark.ExecFileOptions(options, thread, "workload.star", source, modules)
	if err != nil {
		return program{}, err
	}
	entry, args := globals["main"], starlark.Tuple{starlark.None}
	if data != nil {
		if args[0], err = starlark.Call(thread, starjson.Module.Members["decode"], starlark.Tuple{starlark.String(data)}, nil); err != nil {
			return program{}, err
		}
		args.Freeze()
	}
	var last starlark.Value
	return program{
		run: func() (err error) {
			last, err = starlark.Call(thread, entry, args, nil)
			return err
		},
		result: func() (any, error) {
			encoded, err := starlark.Call(thread, starjson.Module.Members["encode"], starlark.Tuple{last}, nil)
			text, _ := starlark.AsString(encoded)
			return json.RawMessage(text), err
		},
	}, nil
}

// starlarkRegexps supplies what the language lacks, as a host would:
// re.search(pattern, text) gives the match and its groups, or None.
func starlarkRegexps() starlark.Value {
	compiled := map[string]*regexp.Regexp{}
	search := func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		var pattern, text string
		err := starlark.UnpackPositionalArgs(b.Name(), args, named, 2, &pattern, &text)
		if err == nil && compiled[pattern] == nil {
			compiled[pattern], err = regexp.Compile(pattern)
		}
		if err != nil {
			return nil, err
		}
		groups := compiled[pattern].FindStringSubmatch(text)
		if groups == nil {
			return starlark.None, nil
		}
		return starlark.Tuple(fill(len(groups), func(n int) starlark.Value { return starlark.String(groups[n]) })), nil
	}
	return &starlarkstruct.Module{Name: "re", Members: starlark.StringDict{"search": starlark.NewBuiltin("search", search)}}
}
