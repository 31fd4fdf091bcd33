(defn parse-version [s]
  (mapv parse-long (str/split s #"\.")))

(defn allows? [op [major minor :as base] version]
  (let [order (compare version base)]
    (case op
      "^" (and (>= order 0) (= major (first version)))
      "~" (and (>= order 0) (= major (first version)) (= minor (second version)))
      ">=" (>= order 0)
      (zero? order))))

(def releases
  (into {} (map (fn [[pkg versions]] [pkg (reverse (sort (map parse-version versions)))]) data/registry)))

(defn pick [dep]
  (let [[_ op text] (re-matches #"(\D*)(.+)" (:range dep))
        base (parse-version text)
        available (releases (:name dep))]
    (when-let [best (first (filter (partial allows? op base) available))]
      {:pin (str (:name dep) "@" (str/join "." best))
       :behind (not= best (first available))})))

(let [picked (keep pick data/deps)]
  {:unresolved (- (count data/deps) (count picked))
   :behind (count (filter :behind picked))
   :pins (count (distinct (map :pin picked)))
   :last (:pin (last picked))})
