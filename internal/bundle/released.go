package bundle

import (
	"maps"
	"slices"

	"github.com/ptc/ptc/internal/core/canon"
)

// An outline is as much of a component as a bundle's hash covers.
type outline struct {
	sourceHash   string
	dependencies []string // sorted
}

func (o outline) frame(id string) canon.Record {
	return canon.Record{Kind: 1, Name: id, Payload: canon.Object(
		canon.Raw("dependencies", canon.Strings(o.dependencies)), canon.Text("source_hash", o.sourceHash))}
}

// released has the libraries of each release, by its number. Descriptors and batch folders hold these hashes.
var released = map[string]map[string]outline{
	"0.1.0": {
		"agent.core":     {"0ffd136ab19d01e0f03a48c17e629e3a2e247dfc31de3c85aaf552318eae6421", []string{"agent.feedback", "agent.native", "agent.prompt", "agent.retry", "kernel", "llm", "result", "workflow.event"}},
		"agent.feedback": {"bf690e70fb5fdc2202211d993935960e24117a9b5ebae652928bf1a87efead82", nil},
		"agent.main":     {"0ff5a07fa730a223a2e3eee0ad28626b0face2a644546b89b6b06f514540e7db", []string{"agent.core"}},
		"agent.native":   {"cfd34bf14b5fa9329e15463aaf3160bb55cf21a1e9ec8a6a1c92f28c3ef6898d", nil},
		"agent.prompt":   {"7b501718263ab966620f84fe661d2412f8aa3c35f1d70f07d71a260303728f87", []string{"kernel"}},
		"agent.retry":    {"d866613f91c23e864114681aa1907147b937dab39a3821b7f7c47b7e08ee86f8", nil},
		"analysis":       {"9d9aa99478669a8663efaddbd10d790bdfe5db9627e523a62b90ffae752cd94e", []string{"cap"}},
		"cap":            {"2f7048a3bf8ed082abd2e55d5f5f3065fc047c6f1db1079474db21946d0b063a", nil},
		"kernel":         {"067c718b77b123c6a777487dde31fa712a637614a35a1528274283a4be71a76f", nil},
		"llm":            {"bf2d5d7acceab80b11e1db8d783397264f0145802f315abd6dc8c16253f7972c", nil},
		"result":         {"a474c3ca785bbe0e2733c582d9fb60863b4b84a52240bacf79f0cd7ee76967b8", nil},
		"runtime":        {"c2e7f483942bcccd43b1834d8c49bffa28888496a9d698c1e0fa55fb96ff52da", nil},
		"workflow.event": {"1eb6c5c1b0bc6726437df5787ecb3cbc1449cb5ac7b2fec3bb89a0e8b98b3afc", nil},
	},
	"0.2.0": {
		"agent.core":     {"2b47d433698492e0597eb4f9cfd2699ab9484fdb50087005fbfad957eb1103ef", []string{"agent.feedback", "agent.native", "agent.prompt", "agent.retry", "kernel", "llm", "result", "workflow.event"}},
		"agent.feedback": {"3561081d4f181e01746462244d65bcf1e5ec9597fa21974ffaa105d6ec956759", nil},
		"agent.main":     {"0ff5a07fa730a223a2e3eee0ad28626b0face2a644546b89b6b06f514540e7db", []string{"agent.core"}},
		"agent.native":   {"e166ddc8a9c9cc96ced4e0aa275b2a9aaf6eb535569f50313a0144c19f5284d8", nil},
		"agent.prompt":   {"1e8db7eebf8c8697e511356564b2d06ccc7911d1953de4a86245b44955607de2", []string{"kernel"}},
		"agent.retry":    {"d866613f91c23e864114681aa1907147b937dab39a3821b7f7c47b7e08ee86f8", nil},
		"analysis":       {"a044b5e5f3ed369880e0d9895b09e504dd2bd1bc85b9a8e92181c4a1aeae1582", []string{"cap"}},
		"cap":            {"f8a88cbd4f0c2fe9c7872bae7df0720c068f9092c8f76a231ec05e378ccec559", nil},
		"debug.nav":      {"f5b4431e17aea3a448998446133e28de44f14ce052f8fbcbb2c0e28180c9ca3d", []string{"cap"}},
		"kernel":         {"2ba88b52d0b5738db56725d3e9fc07ee6e390a91ade7bb60cab1d33bbb5edb4e", nil},
		"llm":            {"bf2d5d7acceab80b11e1db8d783397264f0145802f315abd6dc8c16253f7972c", nil},
		"result":         {"a474c3ca785bbe0e2733c582d9fb60863b4b84a52240bacf79f0cd7ee76967b8", nil},
		"runtime":        {"c2e7f483942bcccd43b1834d8c49bffa28888496a9d698c1e0fa55fb96ff52da", nil},
		"workflow.event": {"8e64a4b00a0478b10fcc8f3a56f7ed091f6b706823308520436afed05d1c55fb", nil},
	},
}

// Shipped reports whether c is a library as this release has it, and so no part of an application's own code.
func (c *Component) Shipped() bool {
	source, err := librarySources.ReadFile("lib/" + c.ID + ".clj")
	return err == nil && string(source) == c.Source
}

// wasReleased reports whether c is a shipped library, whose source in some release had this digest.
func (c *Component) wasReleased(digest string) bool {
	for _, libraries := range released {
		if c.Shipped() && digest == "sha256:"+libraries[c.ID].sourceHash {
			return true
		}
	}
	return false
}

// HashIn returns the hash that a release gave the bundle of components, for which a manifest selects libraries.
// For the release "" it leaves the shipped sources out, and so is the same in all.
func HashIn(release string, components []Component, libraries []string) string {
	outlines := map[string]outline{}
	for pending := slices.Clone(libraries); len(pending) > 0; pending = pending[1:] {
		library := released[release][pending[0]]
		outlines[pending[0]], pending = library, append(pending, library.dependencies...)
	}
	for _, c := range components {
		if c.Shipped() {
			continue
		}
		o := outlines[c.ID] // an override of a library has the library's dependencies
		o.sourceHash = sourceHash(c.Source)
		if !IsLibrary(c.ID) || c.File != overrideFile {
			o.dependencies = slices.Compact(slices.Sorted(slices.Values(c.Dependencies)))
		}
		outlines[c.ID] = o
	}
	var frames []canon.Record
	for _, id := range slices.Sorted(maps.Keys(outlines)) {
		frames = append(frames, outlines[id].frame(id))
	}
	return hashOf(frames)
}

func hashOf(frames []canon.Record) string {
	if frames == nil {
		return ""
	}
	return canon.Frame("ptc.frozen-bundle.v2", frames)
}

// OwnDigest identifies the source of a user's component. That of a shipped library is "", since it changes with the release.
func (c *Component) OwnDigest() string {
	if c.Shipped() {
		return ""
	}
	return sourceHash(c.Source)
}
