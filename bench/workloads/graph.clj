(defn search [links start]
  (loop [queue [[start 0]]
         seen #{start}
         hops 0
         farthest 0]
    (if (empty? queue)
      {:reached (count seen) :hops hops :farthest farthest}
      (let [[node depth] (first queue)
            fresh (remove seen (get links node))]
        (recur (into (vec (rest queue)) (map (fn [n] [n (inc depth)]) fresh))
               (into seen fresh)
               (+ hops depth)
               (max farthest depth))))))

(search data/links data/start)
