(ns main)

(defn run [input]
  (return input))
