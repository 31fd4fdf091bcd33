(ns shipping)

(def cents-a-kilo {"near" 300 "far" 900})

(defn price
  "Prices a parcel by the kilo begun. An order of 5,000 cents ships free."
  [{:keys [region items]}]
  (let [kilos (quot (+ 999 (reduce + (map :grams items))) 1000)
        goods (reduce + (map :cents items))
        rate  (or (get cents-a-kilo region) (fail {:kind :invalid-input}))]
    {:kilos kilos
     :cents (if (>= goods 5000) 0 (* kilos rate))}))
