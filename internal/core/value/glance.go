package value

// A Glance is enough of a value to word its shape in an error. Of a vector it keeps
// only the length and the first item, since the rest may yet be edited in place.
type Glance struct {
	Value Value // or the first item
	Items int   // -1 unless it is of a vector
}

// GlanceAt returns a glance at v.
func GlanceAt(v Value) Glance {
	if v.Is(KindVector) {
		return Glance{v.At(0), v.Len()}
	}
	return Glance{v, -1}
}

// Is reports whether g is of a value of that kind, which is not a vector.
func (g Glance) Is(kind Kind) bool { return g.Items < 0 && g.Value.Is(kind) }

// Beneath returns a short path of keys and indexes from a map to a wanted key of a map inside it, or nil.
// It looks at a bounded part of m, so it needs no meter. Unless m is still in use, its owned vectors may have been edited since.
func Beneath(m Value, isInUse bool, wanted func(key Value) bool) []string {
	const deepest, widest, mostMaps = 3, 32, 16
	type place struct {
		m    Value
		path []string
	}
	queue := []place{{m: m}}
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		var found []string
		at.m.someEntries(widest, func(key, val Value) {
			step := func() []string { return append(at.path[:len(at.path):len(at.path)], key.Brief()) }
			switch {
			case i > 0 && wanted(key):
				found = step()
			case len(queue) == mostMaps || len(at.path) >= deepest:
			case val.Is(KindMap):
				queue = append(queue, place{val, step()})
			case val.Is(KindVector) && (isInUse || !val.IsOwned()) && val.At(0).Is(KindMap):
				queue = append(queue, place{val.At(0), append(step(), "0")})
			}
		})
		if found != nil {
			return found
		}
	}
	return nil
}
