(ns result "Results that say whether they succeeded.")

(defn ok
  "Returns {:ok true :value value}."
  [value]
  {:ok true :value value})

(defn error
  "Returns {:ok false :kind kind :reason reason}."
  [kind reason]
  {:ok false :kind kind :reason reason})

(defn ok?
  "Whether x is a result whose :ok is true."
  [x]
  (and (map? x) (true? (:ok x))))
