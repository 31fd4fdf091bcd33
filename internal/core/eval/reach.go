package eval

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A Reach is what a program can read of its data, or of a part of that.
type Reach struct {
	IsWhole bool
	Keys    []*Reach // that it reads by name
	Items   *Reach   // of each item, if it goes through them or counts them

	// Names are the keys that a read of this part may find. The first has _ for each -.
	Names []string
}

// mostKeys bounds the search for one. Past it, the whole is read.
const mostKeys = 32

// Key returns the Reach under a name.
func (r *Reach) Key(name string) *Reach {
	snake := value.Underscored(name)
	i := slices.IndexFunc(r.Keys, func(key *Reach) bool { return key.Names[0] == snake })
	if i < 0 {
		i, r.Keys = len(r.Keys), append(r.Keys, &Reach{Names: []string{strings.Clone(snake)}})
	}
	key := r.Keys[i]
	if !slices.Contains(key.Names, name) {
		key.Names = append(key.Names, strings.Clone(name))
	}
	if len(r.Keys) > mostKeys || len(key.Names) > mostKeys {
		r.IsWhole, r.Keys = true, nil
	}
	return key
}

// Item returns the Reach of each item.
func (r *Reach) Item() *Reach {
	if r.Items == nil {
		r.Items = new(Reach)
	}
	return r.Items
}
