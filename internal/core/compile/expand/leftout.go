package expand

import "strings"

// Advice that several names share.
const (
	noRandomness   = "there is no randomness: pass the numbers in as data"
	readingData    = "to read data use json/parse-string, parse-long or parse-double"
	noDecimals     = `there are only integers and floats: count in cents, or round with (format "%.2f" x)`
	noArrays       = "there are no arrays: use a vector, with nth and assoc"
	noDatePatterns = "there are no date patterns: str gives ISO text, and LocalDate/of takes the parts that re-find picks out"
	noTimeZones    = "there are no time zones or local times: use an Instant, whose day in UTC is (LocalDate/parse (subs (str instant) 0 10))"
	timeBetween    = "count days with (- (.toEpochDay end) (.toEpochDay date)), and shorter units with Duration/between"
)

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
	case "read-string":
		return readingData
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
	case "rand", "rand-int", "rand-nth", "shuffle", "random-uuid", "random-sample":
		return noRandomness
	case "slurp", "spit", "read-line", "line-seq", "with-open", "load-file", "file-seq", "*in*":
		return "there is no I/O: input is data/name, and all else goes through tool/name"
	case "instance?", "class":
		return "use type, or a predicate such as string? or map?"
	case "aget", "aset", "alength", "aclone", "amap", "areduce", "to-array", "into-array", "make-array", "object-array",
		"int-array", "long-array", "double-array", "boolean-array", "char-array", "byte-array":
		return noArrays
	case "hash":
		return "any value can be a map key or a set member as it is"
	case "bounded-count":
		return "write (min n (count coll))"
	case "halt-when":
		return "use take-while, or reduce with reduced"
	case "parse-uuid", "uuid?":
		return `a UUID is a string: test it with (re-matches #"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}" s)`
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
	case "import":
		return "the Java classes that exist need no import"
	case "use", "refer":
		return "the functions of clojure.string, clojure.set and clojure.walk need no require"
	case "bigdec", "rationalize", "numerator", "denominator", "with-precision", "BigDecimal.", "java.math.BigDecimal.":
		return noDecimals
	case "re-matcher", "re-groups":
		return "re-find and re-seq give the groups"
	case ".", "..":
		return `write a method with its dot: (.length "text")`
	case "True", "False":
		return "write " + strings.ToLower(name)
	case "new":
		return `write a constructor with a dot: (Exception. "message")`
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
	case strings.HasSuffix(name, "DateFormat."):
		return noDatePatterns
	case strings.HasSuffix(name, "Exception."), strings.HasSuffix(name, "Error."):
		return `write (ex-info "message" {:key value}) or (Exception. "message")`
	case strings.HasSuffix(name, "."):
		return "only exceptions and java.util.Date. have constructors: use literals, str, or parse-long and its kin"
	}
	return ""
}

// namespaceLeftOut says what to write for a library or Java class that the language lacks.
func namespaceLeftOut(ns string) string {
	switch ns {
	case "clojure.data.json", "cheshire.core":
		return "json/parse-string and json/generate-string need no require"
	case "clojure.edn", "edn":
		return readingData
	case "clojure.java.io", "clojure.java.shell":
		return leftOut("slurp")
	}
	switch ns[strings.LastIndexByte(ns, '.')+1:] {
	case "String":
		return "use str, format and str/join"
	case "Pattern":
		return `use re-pattern, and quote text with (str "\\Q" s "\\E")`
	case "BigDecimal", "RoundingMode":
		return noDecimals
	case "UUID":
		return noRandomness
	case "Thread":
		return "a program cannot sleep or start threads: pmap and pcalls overlap tool calls"
	case "PersistentQueue":
		return "a vector is a queue, with conj, first and rest"
	case "ChronoUnit", "Period":
		return timeBetween
	case "DateTimeFormatter":
		return noDatePatterns
	case "LocalDateTime", "ZonedDateTime", "OffsetDateTime", "LocalTime", "ZoneId", "ZoneOffset":
		return noTimeZones
	case "DayOfWeek":
		return `a weekday is text: write (= "MONDAY" (.getDayOfWeek date))`
	case "YearMonth":
		return "write (subs (str date) 0 7)"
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
	case "Math/random":
		return noRandomness
	case "Math/floorDiv", "Math/floor-div":
		return "write (quot (- x (mod x n)) n)"
	case "Math/floorMod", "Math/floor-mod":
		return "write (mod x n)"
	case "Math/log2":
		return "write (/ (Math/log x) (Math/log 2))"
	case "Integer/valueOf", "Long/valueOf":
		return "write (parse-long s)"
	case "Double/valueOf", "Float/valueOf":
		return "write (parse-double s)"
	case "Integer/toString", "Long/toString", "Double/toString", "Character/toString", "Integer/toHexString", "Long/toHexString":
		return `write (str x), or (format "%x" n) for hexadecimal`
	case "Integer/toBinaryString", "Long/toBinaryString":
		return "write (str/join (for [i (range 7 -1 -1)] (if (bit-test n i) 1 0))) for the low 8 bits"
	case "Integer/compare", "Long/compare", "Double/compare":
		return "write compare"
	case "Double/isInfinite", "Double/isFinite":
		return "use infinite? and NaN?"
	case "Double/MIN_VALUE":
		return "below all numbers is ##-Inf, and the least positive float is 4.9e-324"
	case "Character/toUpperCase":
		return "write str/upper-case"
	case "Character/toLowerCase":
		return "write str/lower-case"
	case "Character/digit", "Character/getNumericValue":
		return "write (parse-long s), or (Long/parseLong s 16) in another radix"
	case "System/nanoTime", "Instant/now":
		return "the clock is (System/currentTimeMillis), which Instant/ofEpochMilli takes"
	case "LocalDate/now":
		return "today in UTC is (LocalDate/parse (subs (str (java.util.Date.)) 0 10))"
	case "LocalDate/ofEpochDay":
		return "write (.plusDays (LocalDate/of 1970 1 1) n)"
	case "Duration/ofDays", "Duration/ofHours", "Duration/ofMinutes", "Duration/ofSeconds", "Duration/ofMillis":
		return methodLeftOut(".plus")
	}
	if ns == "core" {
		return leftOut(member)
	}
	return ""
}

// methodLeftOut says what to write for a Java method that the language lacks.
func methodLeftOut(name string) string {
	switch name {
	case ".matches":
		return `write (re-matches #"[0-9]+" s)`
	case ".replaceAll":
		return `write (str/replace s #"[0-9]" "x")`
	case ".replaceFirst":
		return `write (str/replace-first s #"[0-9]" "x")`
	case ".strip":
		return "write str/trim"
	case ".isBlank":
		return "write str/blank?"
	case ".lines":
		return "write str/split-lines"
	case ".concat", ".append":
		return "write str"
	case ".repeat":
		return "write (str/join (repeat n s))"
	case ".toCharArray", ".chars":
		return "write (vec s)"
	case ".compareTo":
		return "write compare"
	case ".isEqual":
		return "write ="
	case ".size":
		return "write count"
	case ".get":
		return "write get"
	case ".containsKey":
		return "write contains?"
	case ".intValue", ".longValue":
		return "write long"
	case ".doubleValue", ".floatValue":
		return "write double"
	case ".setScale", ".toFixed":
		return noDecimals
	case ".getCause":
		return "write ex-cause"
	case ".getData":
		return "write ex-data"
	case ".plusWeeks", ".minusWeeks":
		return "write (" + strings.Replace(name, "Weeks", "Days", 1) + " date (* 7 n))"
	case ".plusMonths", ".minusMonths", ".plusYears", ".minusYears":
		return "the first day of the month n months on is (let [m (+ (* 12 (.getYear date)) (.getMonthValue date) -1 n)] (LocalDate/of (quot m 12) (inc (mod m 12)) 1))"
	case ".withDayOfMonth":
		return "write (LocalDate/of (.getYear date) (.getMonthValue date) n)"
	case ".lengthOfMonth":
		return "write (let [later (.plusDays date (- 32 (.getDayOfMonth date)))] (- 32 (.getDayOfMonth later)))"
	case ".getDayOfYear":
		return "write (- (.toEpochDay date) (.toEpochDay (LocalDate/of (.getYear date) 1 1)) -1)"
	case ".getMonth":
		return "write .getMonthValue"
	case ".getValue":
		return "a weekday's number, from Monday as 1, is (inc (mod (+ 3 (.toEpochDay date)) 7)); a month's is (.getMonthValue date)"
	case ".plus", ".minus", ".plusMillis", ".minusMillis", ".plusSeconds", ".minusSeconds", ".plusMinutes", ".minusMinutes", ".plusHours", ".minusHours":
		return "add milliseconds, as in (Instant/ofEpochMilli (+ (inst-ms instant) n)), or days with .plusDays"
	case ".getEpochSecond":
		return "write (quot (inst-ms instant) 1000)"
	case ".getSeconds":
		return "write .toSeconds"
	case ".getHour", ".getMinute":
		return "cut it from the text, which is in UTC: the hour is (parse-long (subs (str instant) 11 13))"
	case ".toInstant":
		return "write (Instant/ofEpochMilli (inst-ms instant))"
	case ".atStartOfDay":
		return `write (Instant/parse (str date "T00:00:00Z"))`
	case ".atZone", ".atOffset", ".toLocalDate":
		return noTimeZones
	case ".until", ".between":
		return timeBetween
	case ".format", ".parse":
		return noDatePatterns
	}
	return ""
}
