(ns app)

(defn- run-there [source]
  (:value (kernel/eval-source-with "default" "(return (tool/other.run {:program data/params}))" source)))

(defn run [{:keys [n]}]
  (let [lucky (rand-int 1000)
        year  (.getYear (java.time.LocalDate/now))]
    (Thread/sleep 1)
    {:first  (get (run-there (str "(+ " n " 1)")) "value")
     :second (get (run-there (str "(+ " lucky " " year ")")) "status")
     :lucky  lucky}))
