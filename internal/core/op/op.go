// Package op lists the operations of the machine.
//
// It stands apart from package bytecode so that a builtin's declaration can name
// the operation that stands for it.
package op

// A Code is an operation. Below, A, B and C are registers unless said, and
// "right" is register C or the constant K. Those marked * stand for a builtin:
// they handle its common cases, and call it for the rest.
type Code uint8

// The operations. They are dense, so that the loop's switch is a jump table.
const (
	Move        Code = iota // A = B
	Const                   // A = K
	Capture                 // A = capture number C of the closure B
	Global                  // A = definition number C, named K
	GlobalOrNil             // the same, or nil if it has no value yet
	Defined                 // A = whether definition number C has a value other than K
	Define                  // definition number C = B
	Recent                  // A = the value of the session's turn C + 1 turns ago
	Member                  // A = the component's definition K; its exported form if C is 1
	Data                    // A = the input at the site K
	Field                   // A = the field of B at the site K
	Items                   // * A = B, as the source of a Next
	Range                   // * make B and the next register, a start and an end, the source and position of a Next with the stride K
	Options                 // * if B, which is also A, is a list: make it the map of its keys and values

	Add   // * A = B + right
	Sub   // *
	Mul   // *
	Div   // *
	Quot  // *
	Rem   // *
	Mod   // *
	Max   // *
	Min   // *
	Count // * A = the length of B
	Nth   // * A = item right of B
	Get   // * A = the key right of B

	Jump          // go A bytes on
	Loop          // go A bytes back, and pay a step
	Next          // if the source B has an item at the position after it: put it after that, move on by K, jump, and pay a step
	NextEntry     // the same, and an item of a vector comes with its index. See bytecode.NextOperand for the C of either.
	If            // jump if B is true
	Unless        // jump unless B is true
	IfNil         // jump if B is nil
	UnlessNil     // jump unless B is nil
	Or            // if B is true, C = B and jump
	And           // unless B is true, C = B and jump
	UnlessLess    // * jump unless B < right
	UnlessAtMost  // *
	UnlessGreater // *
	UnlessAtLeast // *
	UnlessEqual   // jump unless B = right
	IfEqual       // jump if B = right
	UnlessZero    // * jump unless B is zero
	UnlessParity  // * jump unless B's lowest bit is K
	UnlessEmpty   // * jump unless B has no items

	Call           // call C with the B bytes of arguments from A on, and leave the result in A
	CallGlobal     // the same with definition number C, named K
	HandOver       // Call, by a caller who vouches for each claim that the function will Accept
	HandOverGlobal // CallGlobal, likewise
	Builtin        // A = the builtin K of the C bytes of arguments from B on
	Edit           // the same, and K may believe its first argument's claim to be owned
	Part           // the same for a builtin that selects, and the result has a claim only if it is true
	Return         // return right; B is the link
	Collected      // end a loop that a stream can suspend; if the link B points here, return its result A
	Catch          // where an error lands, as an exception in A

	Vector  // A = the vector of the C bytes of items from B on
	Record  // A = the map of those values, and the keys of the template K
	Closure // A = the function K, with those captures
	Refill  // give the function A those captures again
	Room    // A = an empty vector with room for the items of the source B
	Collect // append B to the vector A, which nothing else has seen

	Share  // A = B, without any claim to be owned
	Claim  // A, which has just been made, claims to be owned
	Accept // the parameter A gives up its claim, unless the call at the link B vouches for it
	Drop   // A gives up its claim, if the Condition C holds of B
	Pay    // pay C steps, for a long stretch with no call or loop in it
)

// Jumps reports whether c may jump. As a builtin's stand-in, it does so when the answer is false.
func (c Code) Jumps() bool { return Jump <= c && c < Call }

// Updates reports whether c reads its register A, where most only write it.
func (c Code) Updates() bool {
	switch c {
	case Options, Collected, Refill, Collect, Claim, Accept, Drop:
		return true
	}
	return false
}

// A Condition says when a Drop takes effect.
type Condition int32

// The conditions.
const (
	Always  Condition = iota // for which a Share will do
	IfOwned                  // what was read claims to be owned, so the claim above it would cover it
	IfMap                    // an entry will be read, which shares its value and has no claim to show for it
)

// The letters of Operands.
const (
	Register = 'r'
	Right    = 'k'
	Target   = 'j' // of a jump
	Length   = 'n' // of a span from the register before
	Number   = '#'
	Unused   = '-'
)

// Operands has a letter for each of A, B and C.
func (c Code) Operands() string { return table[c].operands }

func (c Code) String() string { return table[c].name }

var table = [...]struct{ name, operands string }{
	Move: {"move", "rr-"}, Const: {"const", "r--"}, Capture: {"capture", "rr#"}, Global: {"global", "r-#"},
	GlobalOrNil: {"global-or-nil", "r-#"}, Defined: {"defined", "r-#"}, Define: {"define", "-r#"}, Recent: {"recent", "r-#"},
	Member: {"member", "r-#"}, Data: {"data", "r--"}, Field: {"field", "rr-"}, Options: {"options", "rrk"},
	Items: {"items", "rrk"}, Range: {"range", "-r#"}, Next: {"next", "jr#"}, NextEntry: {"next-entry", "jr#"}, Room: {"room", "rr-"},
	Add: {"add", "rrk"}, Sub: {"sub", "rrk"}, Mul: {"mul", "rrk"}, Div: {"div", "rrk"}, Quot: {"quot", "rrk"},
	Rem: {"rem", "rrk"}, Mod: {"mod", "rrk"}, Count: {"count", "rrk"}, Nth: {"nth", "rrk"}, Get: {"get", "rrk"},
	Max: {"max", "rrk"}, Min: {"min", "rrk"},
	Jump: {"jump", "j--"}, Loop: {"loop", "j--"}, If: {"if", "jr-"}, Unless: {"unless", "jr-"},
	IfNil: {"if-nil", "jr-"}, UnlessNil: {"unless-nil", "jr-"}, Or: {"or", "jrr"}, And: {"and", "jrr"},
	UnlessLess: {"unless-less", "jrk"}, UnlessAtMost: {"unless-at-most", "jrk"}, UnlessGreater: {"unless-greater", "jrk"},
	UnlessAtLeast: {"unless-at-least", "jrk"}, UnlessEqual: {"unless-equal", "jrk"}, IfEqual: {"if-equal", "jrk"},
	UnlessZero: {"unless-zero", "jrk"}, UnlessParity: {"unless-parity", "jrk"}, UnlessEmpty: {"unless-empty", "jrk"},
	Call: {"call", "rnr"}, CallGlobal: {"call-global", "rn#"}, HandOver: {"hand-over", "rnr"}, HandOverGlobal: {"hand-over-global", "rn#"},
	Builtin: {"builtin", "rrn"}, Edit: {"edit", "rrn"}, Part: {"part", "rrn"}, Return: {"return", "-rk"},
	Collected: {"collected", "rr-"}, Catch: {"catch", "r--"},
	Vector: {"vector", "rrn"}, Record: {"record", "rrn"}, Closure: {"closure", "rrn"}, Refill: {"refill", "rrn"}, Collect: {"collect", "rr-"},
	Share: {"share", "rr-"}, Claim: {"claim", "r--"}, Accept: {"accept", "rr-"}, Drop: {"drop", "rr#"}, Pay: {"pay", "--#"},
}
