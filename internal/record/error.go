package record

import (
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// An Error is why an evaluation stopped.
type Error struct {
	Reason        string    `json:"reason,omitzero"`
	Message       string    `json:"message"`
	Hint          string    `json:"hint,omitzero"`
	Place         *Position `json:"place,omitzero"`
	Stack         []Frame   `json:"stack"` // innermost first
	FramesOmitted int       `json:"frames_omitted,omitzero"`
}

// A Frame is one Lisp call that was under way.
type Frame struct {
	Function string    `json:"function,omitzero"` // "" at the top level
	Place    *Position `json:"place,omitzero"`
}

// A Position is where a form begins. It names the source by its hash, for every mission's program has the same name.
type Position struct {
	File       string `json:"file,omitzero"`
	SourceHash string `json:"source_hash"`
	Offset     int    `json:"offset"` // in bytes
	Line       int    `json:"line"`
	Column     int    `json:"column"`
}

func errorOf(e *fault.Error) *Error {
	if e == nil {
		return nil
	}
	return &Error{
		Reason: string(e.Reason), Message: Brief(e.Text()), Hint: Brief(e.Advice()),
		Place: positionOf(e.Place), Stack: framesOf(e.Stack), FramesOmitted: e.Omitted,
	}
}

func framesOf(stack []fault.Frame) []Frame {
	if stack == nil {
		return nil
	}
	frames := make([]Frame, len(stack))
	for i, f := range stack {
		frames[i] = Frame{f.Function, positionOf(f.Place)}
	}
	return frames
}

func positionOf(p fault.Place) *Position {
	if p.Source == nil {
		return nil
	}
	line, column := p.LineColumn()
	return &Position{File: p.Source.Name, SourceHash: canon.Sum([]byte(p.Source.Text)), Offset: p.Offset, Line: line, Column: column}
}

// Brief returns as much of an error's words as a record keeps. A program can make them of any length.
func Brief(text string) string { return value.Clip(text, 128<<10) }
