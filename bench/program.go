package main

import "encoding/json"

// A program is compiled, and has its data in the engine's own values.
type program struct {
	run    func() error        // the part that is timed
	result func() (any, error) // of the last run, as something that encoding/json can write
	child  *luaProcess         // nil if it runs in this process
}

// answer runs p once. It returns the result as encoding/json would read it back, so that the engines' types do not matter.
func (p program) answer() (any, error) {
	if err := p.run(); err != nil {
		return nil, err
	}
	result, err := p.result()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	var back any
	err = json.Unmarshal(text, &back)
	return back, err
}

func (p program) close() {
	if p.child != nil {
		p.child.stop()
	}
}
