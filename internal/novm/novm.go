// Package novm lets components and kernel build until the compiler and the VM exist.
package novm

import (
	"context"
	"errors"

	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
)

type (
	Option  rt.Option
	Value   value.Value
	Program Unit
	Unit    struct {
		Tools []string
		Uses  []*rt.Definition
	}
	Result       struct{ Prints []string }
	Session      struct{}
	UnboundNames []string
)

var errMissing = errors.New("there is no VM yet")

func (UnboundNames) Error() string                                  { return "" }
func Compile(context.Context, string, ...Option) (*Program, error)  { return nil, errMissing }
func Run(context.Context, *Program, Value, ...Option) (Result, error) { return Result{}, errMissing }
func NewSession() *Session                                          { return nil }
func (*Session) Names() []string                                    { return nil }
func (*Session) Eval(context.Context, string, Value, ...Option) (Result, error) {
	return Result{}, errMissing
}
