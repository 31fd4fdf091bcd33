package manifest

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The bounds of an override's two files.
const (
	maxDescriptorBytes = 64 << 10
	maxCandidateBytes  = 1 << 20
)

func invalidOverride(format string, args ...any) *diag.Diagnostic {
	return diag.New(diag.OverrideInvalid, format, args...).In(diag.OverrideSource())
}

// ReadOverride reads the descriptor at path and the candidate that it names, each once.
func ReadOverride(path string) (*bundle.Override, error) {
	data, err := jsondoc.ReadFile(path, maxDescriptorBytes)
	if err != nil {
		return nil, unreadableOverride(err)
	}
	o, err := parseDescriptor(path, data)
	if err != nil {
		return nil, err
	}
	folder, err := jsondoc.FolderOf(path)
	if err == nil {
		data, err = folder.Read(o.Path, maxCandidateBytes)
	}
	if err != nil {
		return nil, unreadableOverride(err)
	}
	o.Source = string(data)
	return o, nil
}

func unreadableOverride(err error) error {
	d := invalidOverride("%v", err)
	if errors.Is(err, jsondoc.ErrTooLarge) {
		d.Code = diag.DocumentLimitExceeded
	}
	return d
}

func parseDescriptor(name string, data []byte) (*bundle.Override, error) {
	const invalid = diag.OverrideInvalid
	doc, err := jsondoc.Parse(name, data, jsondoc.Rules{
		Source: diag.OverrideSource(), Syntax: invalid, Duplicate: invalid, Limit: diag.DocumentLimitExceeded, Missing: invalid, Invalid: invalid,
	})
	if err != nil {
		return nil, err
	}
	root := doc.Root().Object("target", "provenance", "component_id", "base_source_hash", "source_hash", "path")
	for _, key := range [...]string{"component_id", "base_source_hash", "source_hash", "path"} {
		root.Sealed().Need(key)
	}
	// A faulty field's path is its own, whatever inside it is wrong. They are checked in this order.
	o := &bundle.Override{
		Target:         parseTarget(root.Get("target").Sealed()),
		Provenance:     parseProvenance(root.Get("provenance").Sealed()),
		ComponentID:    root.Get("component_id").ID(),
		BaseSourceHash: parseDigest(root.Get("base_source_hash")),
		SourceHash:     parseDigest(root.Get("source_hash")),
		Path:           root.Get("path").Match("a file's name", func(s string) bool { return jsondoc.Confined(s) || escapes(s) }),
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	if escapes(o.Path) { // like a link that leads outside, it is no fault of the field's shape
		return nil, invalidOverride(`path must be relative, and stay under this file's folder without ".."`).At(root.Get("path").Place())
	}
	return o, nil
}

func escapes(path string) bool {
	return strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..")
}

func parseDigest(n jsondoc.Node) string {
	return n.Match(`"sha256:" and 64 lower-case hex digits`, canon.IsDigest)
}

func parseTarget(n jsondoc.Node) bundle.Target {
	n = n.Object("environment", "mission")
	t := bundle.Target{Environment: n.Need("environment").OneOf("workflow", "mission")}
	if t.Environment == "mission" {
		t.Mission = n.Need("mission").ID()
	} else {
		n.Object("environment")
	}
	return t
}

func parseProvenance(n jsondoc.Node) bundle.Provenance {
	n = n.Object("run_id", "prompt_hash", "authored_at", "accept_widened_effect")
	p := bundle.Provenance{
		RunID: n.Get("run_id").Match(`up to 128 letters, digits, ".", "_", ":" and "-", starting with a letter or digit`, func(s string) bool {
			return jsondoc.IsWord(s, jsondoc.Alphanumeric, jsondoc.Alphanumeric+"._:-", 128)
		}),
		PromptHash: parseDigest(n.Get("prompt_hash")),
		AuthoredAt: n.Get("authored_at").Match("a time in UTC, such as 2026-03-01T10:00:00Z", func(s string) bool {
			_, err := time.Parse(time.RFC3339, s)
			return err == nil && (strings.HasSuffix(s, "Z") || strings.HasSuffix(s, "+00:00"))
		}),
	}
	if accept := n.Get("accept_widened_effect"); accept.Present() {
		p.AcceptWidenedEffect = new(accept.Bool())
	}
	return p
}
