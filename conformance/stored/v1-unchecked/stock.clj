(ns stock)

(defn units
  "Returns the units of an article in stock."
  {:signature "(sku :string) -> :int?"}
  [sku]
  (:on_hand (:value (tool/warehouse.lookup {:sku sku}))))
