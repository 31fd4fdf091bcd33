(let [offers (for [order data/orders
                   :when (= (:status order) "open")
                   :let [gross (* (:qty order) (:cents order))]
                   promo data/promotions
                   :when (and (= (:region promo) (:region order))
                              (>= gross (:minimum promo)))
                   :let [saving (quot (* gross (:percent promo)) 100)]
                   :when (> saving 1000)]
               {:order (:id order) :code (:code promo) :saving saving})]
  {:offers (count offers)
   :saving (reduce + (map :saving offers))
   :last (last offers)})
