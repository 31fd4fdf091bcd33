package main

import (
	"errors"

	"github.com/dop251/goja"
)

// loadGoja runs the script once. A run is then a call of its main(data).
func loadGoja(source string, data []byte) (program, error) {
	runtime := goja.New()
	if _, err := runtime.RunString(source); err != nil {
		return program{}, err
	}
	entry, ok := goja.AssertFunction(runtime.Get("main"))
	if !ok {
		return program{}, errors.New("the script has no function main")
	}
	args := []goja.Value{goja.Undefined()}
	if data != nil {
		// Objects from JSON.parse are goja's own, where ToValue would wrap Go maps.
		parse, _ := goja.AssertFunction(runtime.Get("JSON").ToObject(runtime).Get("parse"))
		var err error
		if args[0], err = parse(goja.Undefined(), runtime.ToValue(string(data))); err != nil {
			return program{}, err
		}
	}
	var last goja.Value
	return program{
		run: func() (err error) {
			last, err = entry(goja.Undefined(), args...)
			return err
		},
		result: func() (any, error) { return last.Export(), nil },
	}, nil
}
