(ns lib)

(def counter (atom 0))

(defn bump [] (swap! counter inc))

(defn adder [n] (fn [x] (+ x n)))

(defn double-it {:signature "(n :int) -> :int"} [n] (* 2 n))
