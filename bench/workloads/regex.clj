(defn parse-line [line]
  (when-let [[_ method resource status ms] (re-find #"([A-Z]+) /([a-z]+)/\d+ (\d{3}) (\d+)ms" line)]
    {:endpoint (str method " " resource)
     :status (parse-long status)
     :ms (parse-long ms)}))

(let [requests (keep parse-line data/lines)
      failures (->> requests
                    (filter #(>= (:status %) 500))
                    (map :endpoint)
                    frequencies)]
  {:requests (count requests)
   :ms (reduce + (map :ms requests))
   :worst (apply max-key val failures)})
