// Package stdlib holds the builtins, one file a topic, each declared once.
//
// Every builtin keeps four habits, and tests drive them all to check it:
//
//   - It pays before it works: a step for each item, or Scan for bytes. Heap.All
//     and the calls of Engine pay for themselves.
//   - It allocates through the heap, or calls Reserve before making a Go buffer.
//     A count from the program sizes nothing that the result does not need.
//   - It holds what it has made while it makes more. Builders do that themselves.
//   - It calls Descend at each level when it recurses into data.
//
// After the meter trips a builtin may return anything, since the VM discards
// it. But it must return soon, and without a panic.
package stdlib

import (
	"sync"

	"github.com/ptc/ptc/internal/core/eval"
)

// Table returns all the builtins.
var Table = sync.OnceValue(func() *eval.Table {
	return eval.NewTable([]eval.Topic{
		{Title: "Arithmetic", Builtins: arithmetic},
		{Title: "Numbers", Builtins: numbers},
		{Title: "Decimals", Builtins: decimals, Later: javaDecimals},
		{Title: "Chance", Builtins: chance, Later: javaChance},
		{Title: "Bits", Builtins: bitwise},
		{Title: "Arithmetic that wraps around", Builtins: unchecked},
		{Title: "Comparison", Builtins: comparison},
		{Title: "Predicates and types", Builtins: predicates},

		{Title: "Looking up", Builtins: lookups},
		{Title: "Updating", Builtins: edits},
		{Title: "Reducing", Builtins: reductions},

		{Title: "Making sequences", Builtins: makers},
		{Title: "Slicing sequences", Builtins: slicing},
		{Title: "Transforming sequences", Builtins: transforms},
		{Title: "Transducers", Builtins: transducers},
		{Title: "Streams", Builtins: streams},

		{Title: "Sorting", Builtins: sorting},
		{Title: "Grouping and summing", Builtins: grouping},
		{Title: "Maps", Builtins: mapping},
		{Title: "Sets", Builtins: sets},
		{Title: "Walking trees", Builtins: walking},

		{Title: "Strings", Builtins: texts},
		{Title: "Regular expressions", Builtins: regexes},

		{Title: "Printing", Builtins: printing},
		{Title: "JSON", Builtins: jsonText},
		{Title: "Other formats", Builtins: formats},

		{Title: "Functions", Builtins: functions},
		{Title: "Multimethods and classes", Builtins: multimethods},
		{Title: "State", Builtins: state},
		{Title: "Transients", Builtins: transients},
		{Title: "Exceptions", Builtins: exceptions},
		{Title: "Parallel calls", Builtins: parallel},
		{Title: "Introspection", Builtins: introspection},

		{Title: "Java numbers", Builtins: javaNumbers},
		{Title: "Java methods", Builtins: javaMethods},
		{Title: "More methods of strings", Later: javaStrings},
		{Title: "Boxed numbers", Later: javaBoxes},
		{Title: "BigInteger", Later: bigIntegers},
		{Title: "Number formats", Later: numberFormats},
		{Title: "Java collections", Builtins: iterators, Later: javaCollections},
		{Title: "Arrays", Builtins: arrays, Later: arrayTypes},
		{Title: "StringBuilder", Later: stringBuilders},
		{Title: "Matchers", Builtins: matchers, Later: javaMatchers},
		{Title: "Seeded chance", Later: javaRandom},
		{Title: "Bytes and encodings", Later: javaBytes},
		{Title: "Digests", Later: digests},
		{Title: "URIs", Later: uris},
		{Title: "Dates", Builtins: dates},
		{Title: "Parts of dates", Later: dateFields},
		{Title: "Fields of dates", Later: chronoFields},
		{Title: "Weekdays and months", Later: dateNames},
		{Title: "Adjusting dates", Later: dateAdjusters},
		{Title: "Counting with dates", Later: dateMath},
		{Title: "Durations and periods", Later: durations},
		{Title: "Time zones and the clock", Later: dateZones},
		{Title: "Date formats", Later: dateFormats},
	})
})

// examples shortens the declarations.
type examples = []eval.Example
