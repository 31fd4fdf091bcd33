package stdlib

import (
	"cmp"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

func printTable(t *eval.Thread, a eval.Args) (value.Value, error) {
	for i := range a {
		coll, err := a.Seq(i)
		if err != nil {
			return value.Nil, err
		}
		a[i] = t.Vec(coll)
	}
	keys, rows := a[0], a[len(a)-1]
	if rows.Len() == 0 || t.Err() != nil {
		return value.Nil, t.Err()
	}
	if len(a) == 1 {
		if !rows.At(0).Is(value.KindMap) {
			return value.Nil, eval.Mismatch(rows.At(0), "each row must be a map")
		}
		keys = t.Keys(rows.At(0))
		t.Hold(keys)
	}
	cells, err := tableCells(t, keys, rows)
	if err = cmp.Or(err, t.Reserve(keys.Len(), 8)); err != nil {
		return value.Nil, err
	}
	t.Hold(cells)
	widths := make([]int, keys.Len())
	for i := 0; i < cells.Len() && t.Step(1) == nil; i++ {
		widths[i%len(widths)] = max(widths[i%len(widths)], t.CharCount(cells.At(i)))
	}
	err = t.Print("\n")
	for row := 0; row <= rows.Len() && err == nil; row++ {
		err = printRow(t, widths, " ", "|", func(column int) value.Value { return cells.At(row*len(widths) + column) })
		if row == 0 && err == nil {
			err = printRow(t, widths, "-", "+", func(int) value.Value { return value.EmptyString })
		}
	}
	return value.Nil, err
}

// tableCells returns the text of each key, and then of each row's value for each key.
func tableCells(t *eval.Thread, keys, rows value.Value) (value.Value, error) {
	cells, _ := t.NewBuilder(0)
	for row := -1; row < rows.Len() && t.Step(1) == nil; row++ {
		for x := range t.All(keys) {
			if row >= 0 {
				x, _ = t.Get(rows.At(row), x)
			}
			text, err := strConcat(t, eval.Args{x})
			if err != nil {
				return value.Nil, err
			}
			cells.Add(text)
		}
	}
	return cells.Done()
}

// printRow prints one line, whose cells are filled on the left.
func printRow(t *eval.Thread, widths []int, fill, between string, cell func(column int) value.Value) error {
	defer t.Release(len(t.Held))
	b := value.TextBuilder{Heap: &t.Heap}
	b.Add("|")
	for i := 0; i < len(widths) && t.Step(1) == nil; i++ {
		if i > 0 {
			b.Add(between)
		}
		for n := t.CharCount(cell(i)); n <= widths[i] && t.Step(1) == nil; n++ {
			b.Add(fill)
		}
		b.Add(cell(i).Text())
		b.Add(fill)
	}
	b.Add("|\n")
	line, err := b.Done()
	if err == nil {
		_, err = printText(t, line)
	}
	return cmp.Or(err, t.Step(1))
}
