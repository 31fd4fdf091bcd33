package application

import (
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/version"
)

// Digests identify an application. Neither depends on the input.
type Digests struct {
	// Content covers the documents as written, apart from their layout.
	Content string
	// Effective covers what decides how a run goes: code, mission data, contracts,
	// limits, providers, privacy and our version. It leaves out file names and labels.
	Effective string

	workflow string
	missions []byte
	grants   func() []byte
}

// Digests computes the digests, which no run needs.
func (a *App) Digests() Digests {
	var hashes []canon.Member
	bundles := map[string]string{"": a.config.Workflow.Hash()}
	for name, mission := range a.config.Missions {
		bundles[name] = mission.Bundle.Hash()
		hashes = append(hashes, canon.TextOrNull(name, bundles[name]))
	}
	return Digests{
		Content: a.ContentDigest(), Effective: a.effective(version.Number, bundles, a.config.Limits.ByKey()),
		workflow: bundles[""], missions: canon.Object(hashes...), grants: a.grants,
	}
}

// effective returns the effective digest, given the hash of each environment's bundle.
func (a *App) effective(release string, bundles map[string]string, limits map[string]int64) string {
	m := a.Manifest
	var missions, enforced []canon.Member
	for _, e := range m.Missions {
		missions = append(missions, canon.Raw(e.Name, canon.Object(
			canon.Text("bundle", bundles[e.Name]), checked("data", e.Data), canon.Raw("providers", canon.Strings(e.Providers)))))
	}
	for key, n := range limits {
		enforced = append(enforced, canon.Int(key, n))
	}
	return "sha256:" + canon.Frame("ptc.effective-application.v2", []canon.Record{{Payload: canon.Object(
		canon.Text("workflow", bundles[""]), canon.Text("entry", m.Entry), canon.Raw("missions", canon.Object(missions...)),
		checked("input_contract", m.InputContract.JSON), checked("result_contract", m.ResultContract.JSON),
		canon.Raw("limits", canon.Object(enforced...)), canon.Raw("providers", a.Plan.Declarations()),
		canon.Bool("private", a.Private()), canon.Text("version", release))}})
}

// ContentDigest returns Digests.Content alone, which needs no host document. That of Blank is "".
func (a *App) ContentDigest() string {
	if a.Manifest.Entry == "" {
		return ""
	}
	return a.Manifest.ContentDigest(a.config.Override)
}

// describe returns what a private record says of the application that c loaded.
func (a *App) describe(c *Config) record.Origin {
	o, d := c.origin(a.Private()), a.Digests()
	o.ContentDigest, o.EffectiveDigest = d.Content, d.Effective
	o.Label, o.Entry, o.Limits = a.Manifest.Name, a.config.Entry, a.config.Limits.ByKey()
	return o
}

// Override returns the override as it was applied, and so with its target, or nil.
func (a *App) Override() *bundle.Override { return a.config.Override }

// Identify returns the content digest of a manifest and its override, which may be "",
// and whether the manifest makes runs private. It is for one who has no host document.
func Identify(path, override string) (content string, private bool, err error) {
	a := new(App)
	if a.Manifest, err = manifest.ReadUnhosted(path); err != nil {
		return "", false, err
	}
	if err := a.override(override); err != nil {
		return "", false, err
	}
	return a.Manifest.ContentDigest(a.config.Override), a.Manifest.Providers.Private, nil
}

// checked is a member for JSON that is known to be valid, or nil.
func checked(key string, json []byte) canon.Member { return canon.Raw(key, canonical(json)) }

func canonical(json []byte) []byte {
	text, _ := canon.JSON(json)
	return text
}

// JSON returns the result of ptc validate.
func (d Digests) JSON() []byte {
	return canon.Object(
		canon.Text("application_content_digest", d.Content), canon.Text("effective_application_digest", d.Effective),
		canon.Text("workflow_bundle_hash", d.workflow), canon.Raw("mission_bundle_hashes", d.missions), canon.Bool("provider_activity", false),
		canon.Raw("mission_grants", d.grants()))
}
