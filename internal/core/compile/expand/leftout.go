package expand

import "strings"

// leftOut says what to write for a name of Clojure's that the language lacks.
func leftOut(name string) string {
	switch name {
	case "atom", "swap!", "reset!", "deref", "volatile!", "vswap!", "vreset!", "ref", "agent", "set!", "binding",
		"swap-vals!", "reset-vals!", "compare-and-set!", "dosync", "alter", "alter-var-root", "add-watch", "with-redefs", "with-local-vars":
		return "there is no mutable state: carry it through loop or reduce, or def the name again"
	case "transient", "persistent!", "conj!", "assoc!", "dissoc!", "disj!", "pop!":
		return "there are no transients: conj and assoc already update an accumulator in place"
	case "iterate", "lazy-seq", "lazy-cat", "cycle", "while", "iteration":
		return "sequences are finite and made at once: use loop and recur, (range n), (repeat n x) or reductions"
	case "defmacro", "macroexpand", "eval", "gensym", "resolve", "macroexpand-1", "ns-resolve", "requiring-resolve", "load-string":
		return "there are no macros and no eval: write a function"
	case "defrecord", "deftype", "defprotocol", "reify", "extend-type", "extend-protocol", "record?", "satisfies?", "defstruct", "proxy":
		return "there are no records or protocols: use maps and functions"
	case "defmulti", "defmethod", "derive", "isa?":
		return "there are no multimethods: dispatch with case, cond or a map of functions"
	case "meta", "with-meta", "vary-meta":
		return "values have no metadata: keep it in a map"
	case "sorted-map-by", "sorted-set-by":
		return "maps and sets keep one order: use sort-by for another"
	case "future", "promise", "deliver", "delay", "force", "realized?", "future-call", "pvalues":
		return "there are no futures: pmap and pcalls overlap tool calls"
	case "slurp", "spit", "read-line", "line-seq", "with-open", "load-file", "file-seq", "*in*":
		return "there is no I/O: input is data/name, and all else goes through tool/name"
	case "instance?", "class":
		return "use type, or a predicate such as string? or map?"
	case "aset", "aclone", "amap", "areduce", "make-array", "int-array", "long-array", "double-array", "boolean-array":
		return "an array is a vector, which never changes: use nth and assoc"
	case "hash":
		return "any value can be a map key or a set member as it is; hash/sha256 gives a digest of text"
	case "bounded-count":
		return "write (min n (count coll))"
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
	case "doto", "time", "locking":
		return "values never change and nothing is timed: write the forms in a do or a let"
	case "pr", "newline", "flush", "with-out-str", "*out*", "*err*", "tap>":
		return "println and prn print whole lines; print-str and pr-str give the text"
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
	switch {
	case strings.HasPrefix(name, "unchecked-"):
		return "integers grow instead of wrapping: use + - * and then mod or bit-and"
	case strings.HasSuffix(name, "Exception."), strings.HasSuffix(name, "Error."):
		return `write (ex-info "message" {:key value}) or (Exception. "message")`
	case strings.HasSuffix(name, "."):
		return "that class has no constructor here: use literals, str, or parse-long and its kin"
	}
	return ""
}

// namespaceLeftOut says what to write for a library or Java class that the language lacks.
func namespaceLeftOut(ns string) string {
	switch ns {
	case "clojure.data.json", "cheshire.core":
		return "json/parse-string and json/generate-string need no require"
	case "clojure.data.csv":
		return "csv/parse-string and csv/generate-string need no require"
	case "clojure.java.io", "clojure.java.shell":
		return leftOut("slurp")
	}
	switch ns[strings.LastIndexByte(ns, '.')+1:] {
	case "Calendar", "TimeZone":
		return "use ZonedDateTime and ZoneId"
	case "PersistentQueue":
		return "a vector is a queue, with conj, first and rest"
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
	case "json/read-str", "json/parse", "json/decode":
		return "write (json/parse-string s), or (json/parse-string s true) for keyword keys"
	case "json/write-str", "json/stringify", "json/encode":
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
