package value

// FrozenObject returns o, which holds no values, as a constant that all evaluations may share.
func FrozenObject(o Object) Value { return (&Box{mark: frozen, Object: o}).Value() }
