(let [ranked (sort-by (juxt :region #(- (:qty %)) :customer :id) data/orders)]
  {:top (map :id (take 3 ranked))
   :checksum (reduce (fn [sum order] (mod (+ (* sum 31) (:id order)) 1000003)) 0 ranked)})
