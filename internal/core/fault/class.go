package fault

// A Class is the Java class that Clojure would raise for a fault, without its
// package. It decides which catch takes the fault, and nothing else.
type Class string

// The classes that faults and constructors have.
const (
	Throwable            Class = "Throwable"
	JavaError            Class = "Error"
	AssertionError       Class = "AssertionError"
	Exception            Class = "Exception"
	Execution            Class = "ExecutionException"
	Runtime              Class = "RuntimeException"
	ExceptionInfo        Class = "ExceptionInfo"
	Arithmetic           Class = "ArithmeticException"
	ClassCast            Class = "ClassCastException"
	NullPointer          Class = "NullPointerException"
	IllegalState         Class = "IllegalStateException"
	UnsupportedOperation Class = "UnsupportedOperationException"
	IllegalArgument      Class = "IllegalArgumentException"
	Arity                Class = "ArityException"
	NumberFormat         Class = "NumberFormatException"
	PatternSyntax        Class = "PatternSyntaxException"
	IllegalFormat        Class = "IllegalFormatException"
	IndexOutOfBounds     Class = "IndexOutOfBoundsException"
	StringIndex          Class = "StringIndexOutOfBoundsException"
	DateTime             Class = "DateTimeException"
	DateTimeParse        Class = "DateTimeParseException"
	ZoneRules            Class = "ZoneRulesException"
	TextParse            Class = "ParseException"
	URISyntax            Class = "URISyntaxException"
)

// parent returns the class that c extends, or "" for Throwable.
func (c Class) parent() Class {
	switch c {
	case Throwable:
		return ""
	case JavaError, Exception:
		return Throwable
	case AssertionError:
		return JavaError
	case Runtime, Execution, TextParse, URISyntax:
		return Exception
	case Arity, NumberFormat, PatternSyntax, IllegalFormat:
		return IllegalArgument
	case StringIndex:
		return IndexOutOfBounds
	case DateTimeParse, ZoneRules:
		return DateTime
	}
	return Runtime
}

// Extends reports whether c is other, or a kind of it.
func (c Class) Extends(other Class) bool {
	for ; c != ""; c = c.parent() {
		if c == other {
			return true
		}
	}
	return false
}

// WithClass sets the class of e.
func (e *Error) WithClass(class Class) *Error {
	e.class = class
	return e
}

// WithCaughtText sets the message that a catch sees, where Clojure's is well known. It may quote values.
func (e *Error) WithCaughtText(message string) *Error {
	e.caught = message
	return e
}

// CaughtText returns the message that a catch sees.
func (e *Error) CaughtText() string {
	if e.caught != "" {
		return e.caught
	}
	return e.Text()
}

// Class returns the class that was set, or else the usual one for e's reason.
func (e *Error) Class() Class {
	switch {
	case e.Reason == PmapError || e.Reason == PcallsError:
		return Execution
	case e.class != "":
		return e.class
	}
	switch e.Reason {
	case TypeError, NotCallable, JavaTypeError:
		return ClassCast
	case ArityError, ArityMismatch:
		return Arity
	case ArithmeticError:
		return Arithmetic
	case JavaDomainError, InvalidToolArgs:
		return IllegalArgument
	}
	return Runtime
}
