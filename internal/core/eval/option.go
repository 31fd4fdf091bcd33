package eval

import "github.com/ptc/ptc/internal/core/meter"

// An Option is one of the two things that the public compiler and vm packages
// let their callers set. Their Option types are defined over it, so it exports no field.
type Option struct {
	_         [0]func()
	name      *string
	hasLimits bool
	limits    meter.Limits
	result    int64
}

// NameOption returns the Option that sets the name of the source.
func NameOption(name string) Option { return Option{name: &name} }

// LimitsOption returns the Option that sets the quotas.
func LimitsOption(limits meter.Limits, resultBytes int64) Option {
	return Option{hasLimits: true, limits: limits, result: resultBytes}
}

// Apply changes s.
func (o Option) Apply(s *Settings) {
	if o.name != nil {
		s.Name = *o.name
	}
	if o.hasLimits {
		s.Limits, s.ResultBytes = o.limits, o.result
	}
}
