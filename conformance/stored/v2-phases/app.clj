(ns app)

(defn run [input]
  (agent.core/run-phased-result-value "Price a pen." {"phases" [{"mission" "look" "max_turns" 1} {"mission" "decide" "max_turns" 2 "terminal_only" true}]})
  (kernel/eval-with "decide" (program (return data/params)) (llm/request {:messages [{:role :user :content "One too many."}]})))
