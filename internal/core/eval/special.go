package eval

// A SpecialForm describes a form that the compiler knows by name.
type SpecialForm struct {
	Name  string
	Parts string // what follows the name
	Doc   string
}

// SpecialForms lists them, for doc, completion and the correction of typos.
var SpecialForms = []SpecialForm{
	{"let", "[pattern value …] body…", "Binds each pattern in turn, and returns the body's last value."},
	{"loop", "[pattern value …] body…", "Like let, and the place that recur goes back to."},
	{"recur", "value…", "Starts the nearest loop or function again with new values. It must be the last thing done there."},
	{"fn", "name? [params] body…", "Makes a function. Several ([params] body…) lists give it several arities."},
	{"letfn", "[(name [params] body…) …] body…", "Binds functions that may call each other."},
	{"def", `name "doc"? value`, "Defines a name for the rest of the program or session."},
	{"defonce", "name value", "Like def, unless the name is already defined."},
	{"defn", `name "doc"? [params] body…`, "Defines a function. In a component, it is exported."},
	{"defn-", `name "doc"? [params] body…`, "Like defn, but private to a component's namespace."},
	{"defmulti", `name "doc"? dispatch (:default value)?`, "Defines a function that calls the method for what dispatch makes of its arguments."},
	{"defmethod", "multi value [params] body…", "Gives a multimethod its method for a dispatch value, a class or :default."},
	{"declare", "name…", "Announces names that are defined further on."},

	{"if", "test then else?", "Returns then unless test is nil or false, and otherwise else."},
	{"if-not", "test then else?", "Like if, with the test reversed."},
	{"when", "test body…", "Runs the body unless test is nil or false."},
	{"when-not", "test body…", "Runs the body if test is nil or false."},
	{"cond", "test result …", "Returns the result of the first true test, or nil. Write a default as :else result."},
	{"case", "value constant result … default?", "Returns the result whose constant equals value. A list of constants matches any of them."},
	{"condp", "predicate value test result … default?", "Returns the first result for which (predicate test value) is true."},
	{"and", "x…", "Returns the first x that is nil or false, or else the last."},
	{"or", "x…", "Returns the first x that is neither nil nor false, or else the last."},
	{"if-let", "[pattern value] then else?", "Like if on value, which then sees bound to pattern."},
	{"when-let", "[pattern value] body…", "Like when on value, which the body sees bound to pattern."},
	{"if-some", "[pattern value] then else?", "Like if-let, but only nil chooses else."},
	{"when-some", "[pattern value] body…", "Like when-let, but only nil skips the body."},
	{"when-first", "[pattern coll] body…", "Runs the body with the first item of coll bound to pattern, unless coll is empty."},

	{"->", "x step…", "Passes x through the steps, as the first argument of each."},
	{"->>", "x step…", "Passes x through the steps, as the last argument of each."},
	{"as->", "x name step…", "Passes x through the steps, each of which sees the latest value as name."},
	{"cond->", "x test step …", "Like ->, through the steps whose tests are true."},
	{"cond->>", "x test step …", "Like ->>, through the steps whose tests are true."},
	{"some->", "x step…", "Like ->, but stops at nil."},
	{"some->>", "x step…", "Like ->>, but stops at nil."},
	{"doto", "x step…", "Gives x to each step as its first argument, and returns x."},

	{"for", "[pattern coll …] body", "Returns the body's value for each combination of items: a vector, or a stream if a coll is one. :let, :when and :while may follow a pair."},
	{"doseq", "[pattern coll …] body…", "Like for, but returns nil."},
	{"dotimes", "[name n] body…", "Runs the body with name from 0 to n - 1, and returns nil."},
	{"while", "test body…", "Runs the body for as long as test is true, and returns nil."},
	{"lazy-seq", "body…", "Returns the stream of the items that the body gives. It runs once, when the first is needed."},
	{"lazy-cat", "coll…", "Is concat, but evaluates each coll only when its items are needed."},
	{"delay", "body…", "Returns a delay, which runs the body once, when it is first read with @ or force."},

	{"try", "body… (catch Class name body…)… (finally body…)?", "Handles an error of the body. No limit can be caught."},
	{"assert", "test message?", "Raises an error if test is nil or false."},

	{"with-precision", "digits (:rounding MODE)? body…", "Rounds the body's arithmetic on decimals to so many significant digits, by HALF_UP unless told."},
	{"with-out-str", "body…", "Runs the body, and returns what it prints as a string."},
	{"time", "body…", "Runs the body, prints how long that took, and returns its value."},
	{"do", "body…", "Runs the forms in turn, and returns the last value."},
	{"comment", "form…", "Runs nothing, and returns nil."},
	{"quote", "form", "Returns the form as data. It is also written 'form."},
	{"require", "'[namespace :as alias]…", "Gives a namespace a shorter name. It loads nothing."},
	{"import", "class…", "Does nothing: the Java classes that exist answer to their short names."},
	{"ns", "name (:require [namespace :as alias]…)?", "Starts a component's namespace. In a program it only sets aliases."},
	{"return", "value", "Ends the whole evaluation with value as its result, however deep the call."},
	{"fail", "value", "Ends the whole evaluation as a failure, however deep the call."},
	{"program", "form…", "Wraps forms, unevaluated, for a mission to run."},
}

// SpecialNames returns the names of the special forms.
func SpecialNames() []string {
	names := make([]string, len(SpecialForms))
	for i, f := range SpecialForms {
		names[i] = f.Name
	}
	return names
}
