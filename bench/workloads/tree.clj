(defn total-size [node]
  (if-let [children (:children node)]
    (reduce + (map total-size children))
    (:size node)))

(defn height [node]
  (if-let [children (:children node)]
    (inc (apply max (map height children)))
    1))

(defn prune [node limit]
  (if-let [children (:children node)]
    (let [kept (keep #(prune % limit) children)]
      (when (seq kept)
        {:name (:name node) :children (vec kept)}))
    (when (>= (:size node) limit)
      node)))

(defn paths [prefix node]
  (let [path (str prefix "/" (:name node))]
    (if-let [children (:children node)]
      (mapcat #(paths path %) children)
      [path])))

(let [large (paths "" (prune data/root 80000))]
  {:size (total-size data/root)
   :height (height data/root)
   :large (count large)
   :last (last large)})
