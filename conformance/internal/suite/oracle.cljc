;; Calls of answer are appended to this script, one for each program. Each prints
;; a line: "value" and a literal, "error", or "opaque" for a value with no literal.
(ns oracle)

(defn prepare
  "Gives the current namespace the names that PTC-Lisp has without a require."
  []
  #?(:clj (do (refer 'clojure.core)
              (require '[clojure.string :as str :refer [blank? capitalize ends-with? includes? index-of join
                                                        last-index-of lower-case replace-first split split-lines
                                                        starts-with? trim trim-newline triml trimr upper-case]]
                       '[clojure.string :as string]
                       '[clojure.set :as set :refer [difference intersection map-invert rename-keys subset?
                                                     superset? union]]
                       '[clojure.walk :as walk :refer :all]
                       'clojure.math
                       'clojure.pprint)
              (import '[java.math MathContext RoundingMode]
                      '[java.net URLDecoder URLEncoder]
                      '[java.nio.charset StandardCharsets]
                      '[java.time DayOfWeek Duration Instant LocalDate LocalDateTime LocalTime Month OffsetDateTime Period
                        Year YearMonth ZonedDateTime ZoneId ZoneOffset]
                      '[java.time.format DateTimeFormatter TextStyle]
                      '[java.time.temporal ChronoUnit IsoFields TemporalAdjusters]
                      '[java.util Base64 Locale UUID]
                      '[java.util.regex Pattern]))
     :joker (do (refer 'joker.core)
                (require '[joker.string :as str]
                         '[joker.string :as clojure.string]
                         '[joker.set :as set :refer :all]
                         '[joker.set :as clojure.set]
                         '[joker.walk :as walk :refer :all]
                         '[joker.walk :as clojure.walk]))))

(defn plain
  "Returns x in the values of PTC-Lisp: sequences as vectors, characters as strings, ratios as floats."
  [x]
  (cond
    (or (nil? x) (boolean? x) (string? x) (integer? x)) x
    (keyword? x) (list 'keyword (subs (str x) 1)) ; not every keyword has a literal
    (ratio? x) (/ (double (numerator x)) (double (denominator x))) ; double itself keeps only 16 digits
    #?@(:clj [(decimal? x) x])
    (number? x) (double x)
    (char? x) (str x)
    (symbol? x) (list 'quote x)
    (map? x) (apply array-map (mapcat plain x))
    (set? x) (set (map plain x))
    (and (sequential? x) (empty? (drop 100000 x))) (mapv plain x)
    :else (throw (ex-info "no literal" {::opaque true}))))

(defn evaluate
  "Runs source in a namespace of its own, and drops what it prints."
  [source]
  (let [result (atom nil)]
    (binding [*ns* *ns*]
      (in-ns (gensym "program"))
      (prepare)
      (with-out-str (reset! result (plain (load-string source)))))
    @result))

(defn answer [source]
  (println
   (try
     (binding [#?@(:clj [*print-namespace-maps* false])]
       (str "value " (pr-str (evaluate source))))
     (catch #?(:clj Throwable :joker Error) e
       (if (::opaque (ex-data e)) "opaque" "error")))))
