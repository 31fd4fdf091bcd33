(def stop-words #{"the" "a" "of" "and"})

(defn terms [text]
  (remove stop-words (re-seq #"[a-z]+" (str/lower-case text))))

(def index
  (reduce (fn [index {:keys [id text]}]
            (reduce-kv (fn [index term n] (assoc-in index [term id] n))
                       index
                       (frequencies (terms text))))
          {}
          data/docs))

(defn scores [term]
  (let [postings (get index term {})
        weight (quot (* 100 (count data/docs)) (inc (count postings)))]
    (into {} (for [[id n] postings] [id (* n weight)]))))

(defn search [query]
  (->> (terms query)
       (map scores)
       (apply merge-with +)
       (sort-by (fn [[id score]] [(- score) id]))))

(let [results (map search data/queries)]
  {:terms (count index)
   :hits (reduce + (map count results))
   :best (keep ffirst results)})
