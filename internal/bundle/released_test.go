package bundle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/version"
)

func TestAReleaseListsItsLibraries(t *testing.T) {
	if strings.HasSuffix(version.Number, "-dev") {
		t.Skip("this is no release")
	}
	for id, l := range shipped() {
		hash, listed := sourceHash(l.Source), released[version.Number][id]
		if listed.sourceHash != hash || !slices.Equal(listed.dependencies, l.Dependencies) {
			t.Errorf("released[%q] needs %s", version.Number, fmt.Sprintf("%q: {%q, %#v},", id, hash, l.Dependencies))
		}
	}
}

func TestAnOverrideOfAReleasedLibrary(t *testing.T) {
	libraries, _ := Libraries("agent.prompt")
	own := Component{ID: "agent.prompt", Source: "(ns agent.prompt)"}
	for _, c := range []struct {
		base       string
		components []Component
		applies    bool
	}{
		{"agent.prompt", libraries, true},
		{"kernel", libraries, false},
		{"agent.prompt", []Component{own}, false},
	} {
		o := NewOverride("", own, "(ns agent.prompt) ")
		o.BaseSourceHash = "sha256:" + released[version.First][c.base].sourceHash
		if err := o.Apply(map[string][]Component{"": c.components}); (err == nil) != c.applies {
			t.Errorf("against %s: %v", c.base, err)
		}
	}
}
