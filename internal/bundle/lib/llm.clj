(ns llm "Calls a model.")

(defn request
  "Sends {system messages tools cache model}. Returns the response, or else the error envelope."
  [request]
  (let [answer (tool/llm-request request)]
    (if (= :ok (:status answer)) (:value answer) answer)))
