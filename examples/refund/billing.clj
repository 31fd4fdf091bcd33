(ns billing "Refunds the charges in data/charges.")

(defn refund
  "Refunds a whole charge. Returns {:refunded id}, or {:refused id :why text}."
  [{:keys [id cents]}]
  (let [answer (tool/ledger.write {:path (str id ".refund") :content (str cents " cents\n")})]
    (if (= :ok (:status answer))
      {:refunded id}
      {:refused id :why (:details answer)})))
