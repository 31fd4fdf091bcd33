(def precedence {"+" 1 "-" 1 "*" 2})

(defn tokenize [s]
  (re-seq #"\w+|[-+*()]" s))

(declare parse-expr)

(defn parse-atom [[token & more]]
  (cond
    (= token "(") (let [[node remaining] (parse-expr more 1)]
                    [node (rest remaining)])
    (re-matches #"\d+" token) [{:num (parse-long token)} more]
    :else [{:name token} more]))

(defn parse-expr [tokens min-prec]
  (loop [[left remaining] (parse-atom tokens)]
    (let [op (first remaining)
          prec (get precedence op 0)]
      (if (>= prec min-prec)
        (let [[right after] (parse-expr (rest remaining) (inc prec))]
          (recur [{:op op :left left :right right} after]))
        [left remaining]))))

(defn evaluate [node env]
  (cond
    (:num node) (:num node)
    (:name node) (get env (:name node))
    :else (let [a (evaluate (:left node) env)
                b (evaluate (:right node) env)]
            (case (:op node)
              "+" (+ a b)
              "-" (- a b)
              "*" (* a b)))))

(let [values (map #(-> % tokenize (parse-expr 1) first (evaluate data/vars)) data/formulas)]
  {:sum (reduce + values)
   :negative (count (filter neg? values))
   :largest (apply max values)})
