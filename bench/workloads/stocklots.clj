(defn take-oldest
  "Takes qty units from the oldest lots. Returns the lots left, their cost and the units not found."
  [lots qty]
  (loop [lots lots, wanted qty, cost 0]
    (if (or (zero? wanted) (empty? lots))
      [lots cost wanted]
      (let [{have :qty price :price} (first lots)]
        (if (<= have wanted)
          (recur (subvec lots 1) (- wanted have) (+ cost (* have price)))
          (recur (update-in lots [0 :qty] - wanted) 0 (+ cost (* wanted price))))))))

(defn step [state {:keys [sku kind qty price]}]
  (if (= kind "buy")
    (update-in state [:stock sku] (fnil conj []) {:qty qty :price price})
    (let [[lots cost short] (take-oldest (get-in state [:stock sku] []) qty)]
      (cond-> (-> state
                  (assoc-in [:stock sku] lots)
                  (update :profit + (- (* (- qty short) price) cost)))
        (pos? short) (update :shortages inc)))))

(let [{:keys [stock profit shortages]} (reduce step {:stock {} :profit 0 :shortages 0} data/moves)]
  {:profit profit
   :shortages shortages
   :value (reduce + (for [lots (vals stock), lot lots] (* (:qty lot) (:price lot))))})
