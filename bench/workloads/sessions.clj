(def funnel ["product" "cart" "checkout"])

(defn split-sessions [clicks]
  (reduce (fn [sessions click]
            (let [current (peek sessions)]
              (if (and current (<= (- (:at click) (:at (peek current))) 1800))
                (conj (pop sessions) (conj current click))
                (conj sessions [click]))))
          []
          (sort-by :at clicks)))

(defn funnel-depth [session]
  (reduce (fn [depth {:keys [page]}]
            (if (= page (get funnel depth)) (inc depth) depth))
          0
          session))

(let [sessions (->> data/clicks (group-by :user) vals (mapcat split-sessions))
      depths (map funnel-depth sessions)
      moves (frequencies (for [session sessions
                               [a b] (partition 2 1 session)]
                           (str (:page a) ">" (:page b))))]
  {:sessions (count sessions)
   :bounces (count (filter #(= 1 (count %)) sessions))
   :longest (apply max (map #(- (:at (last %)) (:at (first %))) sessions))
   :funnel (for [step [1 2 3]] (count (filter #(>= % step) depths)))
   :commonest (apply max (vals moves))})
