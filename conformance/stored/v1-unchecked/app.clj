(ns app)

(defn run
  "Asks for a plan in its own words, and then runs the shipped agent."
  {:signature "(input :map) -> :any"}
  [input]
  (let [api (kernel/mission-model-context "default")
        plan (llm/request {:system (str "Plan with this API: " api) :messages [{:role :user :content (:task input)}]})]
    {:planned (count (:tool_calls plan))
     :answer (agent.core/run-value (:task input) {:max-turns 8})}))
