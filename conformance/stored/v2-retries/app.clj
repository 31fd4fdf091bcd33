(ns app)

(defn run [input]
  (agent.core/run-value "Add one to 41." {}))
