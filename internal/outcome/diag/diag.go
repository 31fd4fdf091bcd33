// Package diag defines how a command fails.
//
// A Diagnostic has two audiences. Scripts get a closed record whose words come
// from the catalog, so an envelope can be stored anywhere. People get an
// explanation: what is wrong, where, and what to do. The explanation is a
// fault.Error, which keeps run-time values apart from what may always be shown.
//
// Each [Code] has a row in the catalog. Functions return a Diagnostic as a plain
// error, callers add what they know on the way up, and [From] gets it back.
package diag

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
)

// A Diagnostic is one failure. Functions return it as an error, and From gets it back.
type Diagnostic struct {
	Code             Code
	Cause            Cause    // may be ""
	Names            []string // added to the message; only names from a component's source
	Path             *string  // a JSON Pointer of names the schema knows; "" is the root
	Source           *Source
	Span             *bundle.Span
	Subject          *Subject
	ProviderActivity bool // a provider may have been contacted

	// Why is the explanation, which never reaches an envelope. It has a Reason
	// only if it came from compiling or evaluating. It may be nil.
	Why *fault.Error
	// Private withholds the explanation, as a private run must.
	Private bool
}

// A Source is the document to blame.
type Source struct {
	Kind string
	Name string
}

// ManifestSource returns the manifest's source. Like the next three, it has a
// fixed name, so that an envelope gives away no path of the caller's.
func ManifestSource() *Source { return &Source{"application", "ptc.json"} }

// HostSource returns the host document's source.
func HostSource() *Source { return &Source{"host", "ptc-host.json"} }

// InputSource returns the source of an input given apart from the manifest.
func InputSource() *Source { return &Source{"external_input", "input.json"} }

// OverrideSource returns the override descriptor's source.
func OverrideSource() *Source { return &Source{"component_override", "component-override.json"} }

// ComponentSource returns the source of a component file, named as in the manifest.
func ComponentSource(name string) *Source { return &Source{"component", name} }

// A Subject is the provider to blame.
type Subject struct {
	Kind       string // "provider"
	Name       string
	Operation  string
	Occurrence *Occurrence
}

// An Occurrence is a place in the manifest's providers.
type Occurrence struct {
	Destination string // "workflow" or "mission"
	Index       int
}

// New returns a diagnostic whose explanation must hold no run-time value.
func New(code Code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Why: &fault.Error{Message: fmt.Sprintf(format, args...)}}
}

// Wrap returns a diagnostic explained by a fault of the language.
func Wrap(code Code, why *fault.Error) *Diagnostic { return &Diagnostic{Code: code, Why: why} }

// From returns the diagnostic in err. For a bundle's error, or that of a context
// that has ended, it makes a new one. Any other error is a bug of ours.
func From(err error) *Diagnostic {
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return d
	}
	e := bundle.ErrorOf(err)
	d := &Diagnostic{Code: Code(e.Code), Why: e.Why, Names: e.Names, Span: e.Span}
	if e.File != "" {
		d.Source = ComponentSource(e.File)
	}
	if d.Code == OverrideInvalid {
		d.Source = OverrideSource()
	}
	if e.Untargeted {
		d.Path = new("")
	}
	return d
}

// WithHint sets the advice.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.why().Hint = fmt.Sprintf(format, args...)
	return d
}

// WithDetail sets the part of the explanation that may quote run-time values.
func (d *Diagnostic) WithDetail(format string, args ...any) *Diagnostic {
	d.why().Detail = fmt.Sprintf(format, args...)
	return d
}

// At sets the place that the explanation points at. Its line will be shown.
func (d *Diagnostic) At(p fault.Place) *Diagnostic {
	d.why().Place = p
	return d
}

// WithPath sets Path.
func (d *Diagnostic) WithPath(pointer string) *Diagnostic {
	d.Path = &pointer
	return d
}

// In sets Source.
func (d *Diagnostic) In(s *Source) *Diagnostic {
	d.Source = s
	return d
}

func (d *Diagnostic) why() *fault.Error {
	if d.Why == nil {
		d.Why = new(fault.Error)
	}
	return d.Why
}

// Message returns the closed message.
func (d *Diagnostic) Message() string {
	message := d.Code.Entry().Message
	if len(d.Names) > 0 {
		message += ": " + strings.Join(d.Names, ", ")
	}
	return message
}

// Error returns "PHASE/CODE: [SUBJECT: ]MESSAGE", which is safe for any run.
func (d *Diagnostic) Error() string {
	return d.Code.Entry().Phase + "/" + string(d.Code) + ": " + d.Headline()
}

// Headline returns Error without the phase and the code.
func (d *Diagnostic) Headline() string {
	subject := ""
	if s := d.Subject; s != nil {
		subject = s.Kind + "/" + s.Name + "/" + s.Operation
		if o := s.Occurrence; o != nil {
			subject += fmt.Sprintf(" at %s[%d]", o.Destination, o.Index)
		}
		subject += ": "
	}
	return subject + fault.Printable(d.Message())
}

// Unwrap returns the explanation.
func (d *Diagnostic) Unwrap() error {
	if d.Why == nil || d.Private {
		return nil
	}
	return d.Why
}

// Explain returns the lines that go under Error. Run-time values show only if asked for.
func (d *Diagnostic) Explain(values bool) string {
	if d.Why == nil || d.Private {
		return ""
	}
	// Without a reason or a message, their separator and line are left over.
	return strings.TrimPrefix(strings.TrimPrefix(d.Why.Explain(values), ": "), "\n")
}

// ExplainUnder is Explain for a command that has --debug. Without the flag, it says if there is more to see.
func (d *Diagnostic) ExplainUnder(debug bool) string {
	text := d.Explain(debug)
	if text != d.Explain(true) {
		text += "hint: --debug shows more\n"
	}
	return text
}

// JSON returns the closed record, as canonical JSON.
func (d *Diagnostic) JSON() []byte {
	null := []byte("null")
	path, source, span, subject := null, null, null, null
	if d.Path != nil {
		path = canon.AppendString(nil, *d.Path)
	}
	if s := d.Source; s != nil {
		source = canon.Object(canon.Text("kind", s.Kind), canon.Text("name", s.Name))
	}
	if s := d.Span; s != nil {
		span = canon.Object(canon.Int("start_byte", s.Start), canon.Int("end_byte", s.End))
	}
	if s := d.Subject; s != nil {
		occurrence := null
		if o := s.Occurrence; o != nil {
			occurrence = canon.Object(canon.Text("destination", o.Destination), canon.Int("index", o.Index))
		}
		subject = canon.Object(canon.Text("kind", s.Kind), canon.Text("name", s.Name), canon.Text("operation", s.Operation), canon.Raw("occurrence", occurrence))
	}
	entry := d.Code.Entry()
	return canon.Object(
		canon.Text("phase", entry.Phase), canon.Text("code", string(entry.Code)), canon.Text("message", d.Message()), canon.Raw("notes", []byte("[]")),
		canon.Raw("path", path), canon.Raw("source", source), canon.Raw("span", span), canon.Raw("subject", subject),
		canon.Some("cause", string(d.Cause)), canon.Bool("retryable", entry.Retryable), canon.Bool("provider_activity", d.ProviderActivity))
}
