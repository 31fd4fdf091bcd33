(def blank {:points 0 :scored 0 :conceded 0 :form []})

(defn add-result [row scored conceded]
  (let [[letter points] (cond (> scored conceded) ["W" 3]
                              (= scored conceded) ["D" 1]
                              :else ["L" 0])]
    (-> (or row blank)
        (update :points + points)
        (update :scored + scored)
        (update :conceded + conceded)
        (update :form conj letter))))

(defn play [table {:keys [home away score]}]
  (let [[h a] (map parse-long (str/split score #"-"))]
    (-> table
        (update home add-result h a)
        (update away add-result a h))))

(defn longest-streak [form]
  (->> (partition-by identity form)
       (filter #(= "W" (first %)))
       (map count)
       (reduce max 0)))

(let [rows (->> (reduce play {} data/matches)
                (map (fn [[team row]] (assoc row :team team :diff (- (:scored row) (:conceded row)))))
                (sort-by (juxt (comp - :points) (comp - :diff) :team)))]
  {:top (map-indexed (fn [i {:keys [team points form]}]
                       (str (inc i) ". " team " " points " " (apply str (take-last 5 form))))
                     (take 3 rows))
   :streak (apply max (map (comp longest-streak :form) rows))})
