(ns stock "Finds what is running out, in a CSV file that a sandboxed tool reads.")

(defn run [input]
  (let [outcome (kernel/eval-with
                 "default"
                 (program
                  (let [answer (tool/csv.read {:file (get data/params "file")})]
                    (when (= :error (:status answer))
                      (fail answer))
                    (return (->> (get-in answer [:value "records"])
                                 (filter #(< (parse-long (get % "count")) (get data/params "below")))
                                 (mapv #(get % "item"))))))
                 input)]
    (if (= :returned (:outcome outcome))
      (return {:reorder (:value outcome)})
      (fail outcome))))
