package expand

import "strings"

// leftOut says what to write for a name of Clojure's that the language lacks.
func leftOut(name string) string {
	switch name {
	case "ref", "agent", "set!", "binding", "dosync", "alter", "alter-var-root", "with-redefs", "with-local-vars":
		return "keep what changes in an atom, or pass it as an argument"
	case "add-watch", "remove-watch", "set-validator!":
		return "an atom calls nothing when it changes: call the function after swap!"
	case "defmacro", "macroexpand", "eval", "gensym", "resolve", "macroexpand-1", "ns-resolve", "requiring-resolve", "load-string":
		return "there are no macros and no eval: write a function"
	case "defrecord", "deftype", "defprotocol", "reify", "extend-type", "extend-protocol", "record?", "satisfies?", "defstruct", "proxy":
		return "there are no records or protocols: use maps and functions"
	case "derive", "isa?", "make-hierarchy", "prefer-method":
		return "there are no hierarchies: let the dispatch function of the defmulti give the parent"
	case "meta", "with-meta", "vary-meta":
		return "values have no metadata: keep it in a map"
	case "future", "promise", "deliver", "future-call", "pvalues":
		return "there are no futures: pmap and pcalls overlap tool calls"
	case "slurp", "spit", "read-line", "line-seq", "with-open", "load-file", "file-seq", "*in*":
		return "there is no I/O: input is data/name (data/in under --in), and all else goes through tool/name"
	case "amap", "areduce":
		return "map and reduce take an array as they take a vector"
	case "cl-format":
		return "use format, which takes Java's patterns"
	case "hash":
		return "any value can be a map key or a set member as it is; hash/sha256 gives a digest of text"
	case "halt-when":
		return "use take-while, or reduce with reduced"
	case "ns-publics", "ns-interns", "all-ns", "find-doc":
		return `use (dir), (doc name) and (apropos "text")`
	case "*e":
		return "keep an error with (try … (catch Exception e e))"
	case "map-vals", "map-keys":
		return "write (update-" + name[len("map-"):] + " m f)"
	case "index-by":
		return "write (zipmap (map f coll) coll)"
	case "count-by":
		return "write (frequencies (map f coll))"
	case "find-first":
		return "write (first (filter f coll))"
	case "dissoc-in":
		return "write (update-in m (pop path) dissoc (peek path))"
	case "mean", "average":
		return "write avg"
	case "!=":
		return "write not="
	case "&&":
		return "write and"
	case "**", "expt":
		return "write pow"
	case "length", "len", "size":
		return "write count"
	case "locking":
		return "nothing is locked: write the forms in a do"
	case "*out*", "*err*", "tap>":
		return "there is one place to print to: use println, or with-out-str for the text"
	case "use", "refer":
		return "the functions of clojure.string, clojure.set and clojure.walk need no require"
	case "rationalize", "numerator", "denominator":
		return "there are no ratios: use a decimal such as 0.25M, or keep both integers"
	case "True", "False":
		return "write " + strings.ToLower(name)
	case "data":
		return "read an input as data/name"
	case "catch", "finally":
		return name + " belongs at the end of a try form"
	case "null", "None", "undefined":
		return "write nil"
	case "else":
		return "the last test of a cond is written :else"
	}
	if hint := collectionLeftOut(strings.TrimPrefix(name, "java.util.")); hint != "" {
		return hint
	}
	switch {
	case strings.HasPrefix(name, "unchecked-"):
		return "use unchecked-add, unchecked-multiply and the like, and then unchecked-int for 32 bits"
	case strings.HasSuffix(name, "Exception."), strings.HasSuffix(name, "Error."):
		return `write (ex-info "message" {:key value}) or (Exception. "message")`
	case strings.HasSuffix(name, "."):
		return "that class has no constructor here: use literals, str, or parse-long and its kin"
	}
	return ""
}

// collectionLeftOut says what to write for the constructor of one of Java's collections.
func collectionLeftOut(constructor string) string {
	switch constructor {
	case "HashMap.", "LinkedHashMap.", "TreeMap.":
		return "write (transient {}), and use assoc!, get and persistent!"
	case "HashSet.", "TreeSet.", "BitSet.":
		return "write (transient #{}), and use conj!, contains? and persistent!"
	case "ArrayList.", "Stack.":
		return "write (transient []), and use conj!, pop!, nth and persistent!"
	case "ArrayDeque.", "LinkedList.":
		return "use PersistentQueue/EMPTY with conj, peek and pop"
	case "PriorityQueue.":
		return "use a sorted-set of [priority item] with conj, first and disj"
	}
	return ""
}

// namespaceLeftOut says what to write for a library or Java class that the language lacks.
func namespaceLeftOut(ns string) string {
	switch ns {
	case "clojure.data.csv":
		return "csv/parse-string and csv/generate-string need no require"
	case "clojure.zip":
		return "use update-in with a path, or walk/postwalk"
	case "clojure.test":
		return "use assert, or return the results of ="
	case "clojure.java.io", "clojure.java.shell":
		return leftOut("slurp")
	}
	switch ns[strings.LastIndexByte(ns, '.')+1:] {
	case "Calendar", "TimeZone":
		return "use ZonedDateTime and ZoneId"
	}
	return ""
}

// memberLeftOut says what to write for a member that a builtin namespace or class lacks, given its short name.
func memberLeftOut(ns, member string) string {
	switch ns + "/" + member {
	case "str/contains?":
		return "write str/includes?"
	case "str/substring":
		return "write subs"
	case "str/length":
		return "write count"
	case "json/parse", "json/decode":
		return "write (json/parse-string s), or (json/parse-string s true) for keyword keys"
	case "json/stringify", "json/encode":
		return "write json/generate-string"
	case "Math/log2":
		return "write (/ (Math/log x) (Math/log 2))"
	}
	if ns == "core" {
		return leftOut(member)
	}
	return ""
}

// methodLeftOut says what to write for a Java method that the language lacks.
func methodLeftOut(name string) string {
	switch name {
	case ".toFixed":
		return `that is JavaScript's: write (format "%.2f" x)`
	case ".setTimeZone", ".setLenient":
		return "a formatter never changes: a DateTimeFormatter has .withZone and .withResolverStyle"
	case ".put", ".remove", ".clear", ".push", ".poll":
		return "collections never change: use assoc, dissoc, conj and pop"
	}
	return ""
}
