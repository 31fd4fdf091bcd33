(ns triage "Has one agent read strangers' messages, and another write the report.")

(def ^:private topics ["billing" "delivery" "other"])

;; The reader may have been misled, so none of its text goes on: only integers, under our own topics.
(defn- checked [ids-by-topic]
  (into {} (for [topic topics
                 :let [ids (get ids-by-topic topic [])]]
             (if (and (vector? ids) (every? int? ids))
               [topic ids]
               (fail "the reader returned something other than ids")))))

(defn run [input]
  (let [sorted (checked (agent.core/run-value
                         (str "data/inbox holds messages, each with an id and a text. Return a map from each topic of "
                              (pr-str topics) " to the ids of its messages.")
                         {"mission" "reader"}))]
    {:topics sorted
     :report (agent.core/run-value
              (str "Write triage.md, with a line for each topic and its message ids, and return the file's name: " (pr-str sorted))
              {"mission" "writer"})}))
