(ns agent.main "An entry for a manifest whose workflow is one agent.")

(defn run
  "Runs an agent on the input's \"task\", with its \"agent\" as options, and returns the result."
  [input]
  (return (agent.core/run-result-value (get input "task") (or (get input "agent") {}))))
