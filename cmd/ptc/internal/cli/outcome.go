package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/safefile"
)

func envelopeFlag() flag {
	return flag{name: "envelope", value: "FILE", help: "Also write the outcome as JSON to a new, owner-only file"}
}

// conclude is the frame of a command that has an envelope. It checks where the
// envelope goes, lets work fill it in, writes it, and then shows the outcome.
// What work returns goes to standard output as one line, unless it is empty.
func (c *call) conclude(e *envelope.Envelope, work func() (line []byte, err error)) error {
	e.Command, e.Ref = cmp.Or(e.Command, c.command.name), cmp.Or(e.Ref, c.ref)
	for _, name := range [...]string{"envelope", "output", "private-output"} {
		if c.flag(name) == "-" {
			return c.command.misuse("--%s needs a file, since standard output has the result", name)
		}
	}
	destinations, err := c.envelopeDestinations()
	if errors.Is(err, fs.ErrExist) {
		return diag.New(diag.EnvelopePublicationFailed, "%v", err).WithHint("ptc replaces nothing: choose a new name")
	} else if err != nil {
		return diag.New(diag.EnvelopePublicationFailed, "%v", err)
	}

	var line []byte
	if err = c.projectErr; err == nil {
		line, err = work()
	}
	e.Fail(err)
	if len(e.Errors) > 0 && e.Errors[0].Code.Entry().Phase == "arguments" {
		return e.Errors[0]
	}

	failures := e.Errors
	for _, d := range destinations {
		if err := d.Write(e.JSON(), safefile.OwnerOnly); err != nil {
			failures = append([]*diag.Diagnostic{diag.New(diag.EnvelopePublicationFailed, "%v", err)}, failures...)
		}
	}
	if len(line) > 0 {
		if err := c.print("%s\n", line); err != nil {
			failures = append(failures, diag.From(err))
		}
	}
	for _, d := range failures {
		c.explain(d)
	}
	if len(failures) == 0 {
		return nil
	}
	c.failure = failures[0]
	return exitStatus(c.failure.Code.Entry().Exit)
}

// answer is conclude for a command whose result is what it prints.
func (c *call) answer(work func() (result []byte, err error)) error {
	e := new(envelope.Envelope)
	return c.conclude(e, func() (_ []byte, err error) {
		e.Result, err = work()
		return e.Result, err
	})
}

// envelopeDestinations returns the flag's file and the project's, if there are such.
func (c *call) envelopeDestinations() (destinations []*safefile.Destination, err error) {
	paths := c.flags["envelope"]
	if path, err := c.projectEnvelope(); err != nil {
		return nil, err
	} else if path != "" {
		paths = append(paths, path)
	}
	for _, path := range paths {
		d, err := safefile.Check(path)
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, d)
	}
	return destinations, nil
}

// projectEnvelope returns the file for the command's envelope, or "" if no project keeps one.
func (c *call) projectEnvelope() (string, error) {
	if !c.project.Envelope {
		return "", nil
	}
	folder, err := c.projectFolder("envelopes")
	return filepath.Join(folder, c.ref+".json"), err
}

// canonical returns the JSON form of a struct of ours.
func canonical(v any) ([]byte, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return canon.Exact(text)
}
