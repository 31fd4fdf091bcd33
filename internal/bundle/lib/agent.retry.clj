(ns agent.retry "When an agent may try again.")

(defn retry?
  "Whether another turn follows this one. Turns count from 0."
  [turn max-turns]
  (< (inc turn) max-turns))

(defn backoff-ms
  "Returns retry_backoff_ms times the turns taken, up to retry_backoff_max_ms, which defaults to retry_backoff_ms."
  [turn config]
  (let [base (or (:retry-backoff-ms config) 0)]
    (min (* base (inc turn))
         (or (:retry-backoff-max-ms config) base))))
