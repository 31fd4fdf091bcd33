package eval

import (
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A Scope is the namespaces of compiled components. It is frozen, so evaluations share it.
type Scope struct {
	Namespaces map[string]*Namespace
	Hash       string // of the bundle, by which a saved session knows it
}

// A Namespace is what one ns form declares.
type Namespace struct {
	Name, Doc string
	// Definitions holds the private ones too, for source and for better errors.
	Definitions map[string]*Definition
}

// A Definition is a function or constant of a component.
type Definition struct {
	Namespace, Name string
	Doc             string
	Source          string // the form that defines it
	Private         bool
	Constant        bool             // made by def
	Discoverable    bool             // left out of a model's inventory
	Params          []string         // of each arity, as written: "a b & more"
	Accepts         func(n int) bool // whether a call may pass n arguments; nil if unknown
	Signature       string           // a function's :signature or a constant's :type, as written
	Effect          string           // "read", "unknown" or "write", declared or inferred
	Tools           []string         // that it requires, sorted
	Uses            []*Definition

	// Value is what a bare name gives in its own namespace. It is Unbound until defined.
	Value value.Value
	// Exported is what the qualified name gives: Value, behind its signature's checks.
	Exported value.Value
}

// Ref returns the qualified name.
func (d *Definition) Ref() string { return d.Namespace + "/" + d.Name }

// Forms returns how d is used, once for each arity: "(shop/total n)".
func (d *Definition) Forms() []string {
	if d.Constant {
		return []string{d.Ref()}
	}
	forms := make([]string, len(d.Params))
	for i, params := range d.Params {
		forms[i] = "(" + strings.TrimSpace(d.Ref()+" "+params) + ")"
	}
	return forms
}

// Namespace returns a namespace of s, which may be nil, or nil.
func (s *Scope) Namespace(name string) *Namespace {
	if s == nil {
		return nil
	}
	return s.Namespaces[name]
}
