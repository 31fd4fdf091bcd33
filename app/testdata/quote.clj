(ns quote)

(defn run [{:keys [sku quantity]}]
  (let [answer (tool/shop.price {:sku sku})]
    (if (= :ok (:status answer))
      {:cents (* quantity (:value answer))}
      (fail {:kind :invalid-input}))))
