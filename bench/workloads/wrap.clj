(defn break-lines [words width]
  (loop [words words, line [], used 0, lines []]
    (if-let [word (first words)]
      (if (> (+ used (count line) (count word)) width)
        (recur (rest words) [word] (count word) (conj lines line))
        (recur (rest words) (conj line word) (+ used (count word)) lines))
      (conj lines line))))

(defn justify [words width]
  (let [gaps (dec (count words))
        spaces (- width (reduce + (map count words)))
        pad (fn [i] (apply str (repeat (+ (quot spaces gaps) (if (< i (rem spaces gaps)) 1 0)) " ")))]
    (str/join (map-indexed (fn [i word] (if (< i gaps) (str word (pad i)) word)) words))))

(defn format-paragraph [paragraph width]
  (let [lines (break-lines (str/split paragraph #"\s+") width)]
    (concat (map #(justify % width) (butlast lines))
            [(str/join " " (last lines))])))

(let [lines (mapcat #(format-paragraph % data/width) (str/split data/text #"\n\n"))]
  {:lines (count lines)
   :length (count (str/join "\n" lines))
   :first (take 2 lines)})
