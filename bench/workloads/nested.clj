(defn with-raise [{:keys [name skills pay review]}]
  {:name name
   :skills skills
   :pay (cond-> {:base (:base pay) :bonus (:bonus pay)}
          (>= (:score review) 4) (update :base + 2500))})

(defn summary [dept]
  (let [people (->> (:teams dept)
                    (mapcat :members)
                    (remove #(= (get-in % [:address :country]) "US"))
                    (map with-raise))]
    {:name (:name dept)
     :payroll (reduce + (map #(+ (get-in % [:pay :base]) (get-in % [:pay :bonus])) people))
     :skills (count (set (mapcat :skills people)))}))

(let [summaries (map summary data/departments)]
  {:payroll (reduce + (map :payroll summaries))
   :largest (apply max-key :payroll summaries)})
