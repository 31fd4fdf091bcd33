package main

import (
	"encoding/json"

	lua "github.com/yuin/gopher-lua"
)

// loadLua opens only the libraries that a sandbox would. A run is a call of the chunk, which reads the global data.
func loadLua(source string, data []byte) (program, error) {
	// table.concat puts all its pieces on the stack, so that must be able to grow.
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 256, RegistryMaxSize: 1 << 22, RegistryGrowStep: 1 << 14, MinimizeStackMemory: data == nil})
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath} {
		state.Pop(open(state))
	}
	state.SetGlobal("json", state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{"decode": luaDecode, "encode": luaEncode}))
	chunk, err := state.LoadString(source)
	if err != nil {
		return program{}, err
	}
	if data != nil {
		var input any
		if err := json.Unmarshal(data, &input); err != nil {
			return program{}, err
		}
		state.SetGlobal("data", toLua(state, input))
	}
	return program{
		run: func() error {
			state.SetTop(0)
			state.Push(chunk)
			return state.PCall(0, 1, nil)
		},
		result: func() (any, error) { return fromLua(state.Get(-1)), nil },
	}, nil
}

func luaDecode(state *lua.LState) int {
	var x any
	if err := json.Unmarshal([]byte(state.CheckString(1)), &x); err != nil {
		state.RaiseError("%v", err)
	}
	state.Push(toLua(state, x))
	return 1
}

func luaEncode(state *lua.LState) int {
	text, err := json.Marshal(fromLua(state.CheckAny(1)))
	if err != nil {
		state.RaiseError("%v", err)
	}
	state.Push(lua.LString(text))
	return 1
}

func toLua(state *lua.LState, x any) lua.LValue {
	switch x := x.(type) {
	case bool:
		return lua.LBool(x)
	case float64:
		return lua.LNumber(x)
	case string:
		return lua.LString(x)
	case []any:
		table := state.CreateTable(len(x), 0)
		for _, item := range x {
			table.Append(toLua(state, item))
		}
		return table
	case map[string]any:
		table := state.CreateTable(0, len(x))
		for key, item := range x {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	}
	return lua.LNil
}

func fromLua(x lua.LValue) any {
	switch x := x.(type) {
	case lua.LBool:
		return bool(x)
	case lua.LNumber:
		return float64(x)
	case lua.LString:
		return string(x)
	case *lua.LTable:
		if x.Len() > 0 {
			return fill(x.Len(), func(n int) any { return fromLua(x.RawGetInt(n + 1)) })
		}
		object := map[string]any{}
		x.ForEach(func(key, item lua.LValue) { object[key.String()] = fromLua(item) })
		return object
	}
	return nil
}
