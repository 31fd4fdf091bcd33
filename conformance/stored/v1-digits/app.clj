(ns app)
(defn run [input]
  {:x (:x input) :y (:y input) :lit 3.14159265358979323846
   :r (:value (:value (tool/kernel-eval {:mission "default" :kind :source :source "[(tool/warehouse.lookup {:p data/rate}) (tool/cap-list {})]"})))})
