(ns report
  "A month's sales report.")

(defn- revenue [orders]
  (reduce + (map pricing/order-total orders)))

(defn- top
  "The n groups that measure the most. Ties go by name."
  [n measure groups]
  (->> groups
       (map (fn [[id members]] {:id id :total (measure members)}))
       (sort-by (fn [{:keys [id total]}] [(- total) id]))
       (take n)))

(defn run
  "Sums up the orders that were placed in the input's month."
  [{:keys [month orders]}]
  (let [placed (filter #(starts-with? (:placed %) month) orders)
        {:strs [paid pending refunded]} (group-by :status placed)]
    (when (empty? placed)
      (fail {:kind "invalid-input" :detail "no order was placed in that month"}))
    {:month month
     :order_count (count placed)
     :paid_cents (revenue paid)
     :refunded_cents (revenue refunded)
     :pending_ids (mapv :id pending)
     :cents_by_region (update-vals (group-by :region paid) revenue)
     :top_customers_by_cents (top 3 revenue (group-by :customer paid))
     :top_products_by_units (top 3 #(reduce + (map :qty %)) (group-by :sku (mapcat :lines paid)))}))
