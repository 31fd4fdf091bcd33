(ns runtime "What the run has spent.")

(defn usage
  "Returns the counts of calls, evaluations and protocol errors so far."
  []
  (tool/runtime-usage {}))

(defn remaining
  "Returns the milliseconds that the run has left."
  []
  (tool/runtime-remaining {}))
