(ns app)

;; It uses no shipped library, so its requests are the same in every release.
(defn run [input]
  (let [reply (:value (tool/llm-request {:messages [{:role :user :content (:task input)}]}))
        counts (:value (:value (tool/kernel-eval {:mission "default" :kind :source :source (:content reply)})))]
    (println "counts" counts)
    (if (some nil? counts)
      (fail {:kind :assertion-failed :counts counts})
      {:units (+ (:spare input) (reduce + counts))})))
