package record

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// An Origin is where a run came from, and so how to run it again. Its paths are absolute, or "".
type Origin struct {
	Manifest        string           `json:"manifest"`
	Host            string           `json:"host_config"`
	Override        string           `json:"override_descriptor"`
	EnvFile         string           `json:"env_file"`
	ContentDigest   string           `json:"application_content_digest"`
	EffectiveDigest string           `json:"effective_application_digest"`
	Label           string           `json:"label"` // the manifest's label name
	Entry           string           `json:"entry"`
	Version         string           `json:"version"` // of ptc
	Limits          map[string]int64 `json:"limits"`  // by their keys in documents
	Private         bool             `json:"private"`
}

// SetOrigin gives the recorder, before StartRun, a function to call if a sink is private.
func (r *Recorder) SetOrigin(origin func() Origin) { r.origin = origin }

func (o Origin) members() []canon.Member {
	var enforced []canon.Member
	for key, n := range o.Limits {
		enforced = append(enforced, canon.Int(key, n))
	}
	return []canon.Member{
		canon.Some("manifest", o.Manifest), canon.Some("host_config", o.Host),
		canon.Some("override_descriptor", o.Override), canon.Some("env_file", o.EnvFile),
		canon.Some("application_content_digest", o.ContentDigest), canon.Some("effective_application_digest", o.EffectiveDigest),
		canon.Some("label", o.Label), canon.Some("entry", o.Entry), canon.Some("version", o.Version),
		canon.Raw("limits", canon.Object(enforced...)), canon.Bool("private", o.Private),
	}
}

// A Provider is one selection of a run, with its tools as programs saw them.
type Provider struct {
	Alias       string                `json:"alias"`
	Revision    string                `json:"installation_revision"`
	Destination string                `json:"destination"` // "workflow" or "mission"
	Model       bool                  `json:"model"`
	Default     bool                  `json:"default"`
	Tools       []provider.Capability `json:"tools"`
}

func (p Provider) json() []byte {
	text, _ := json.Marshal(p, jsontext.AllowInvalidUTF8(true)) // the kernel has read the schemas
	text, _ = canon.JSON(text)
	return text
}
