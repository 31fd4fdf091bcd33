(ns pricing
  "What an order costs. Money is in whole cents.")

(def coupons
  "The percentage that each coupon takes off an order."
  {"WELCOME" 10 "SPRING" 15})

(defn- less [percent cents]
  (- cents (quot (* cents percent) 100)))

(defn line-total
  "The price of a line. Six or more of one product are 5% cheaper."
  {:signature "(line {qty :int, unit_cents :int}) -> :int"}
  [{:keys [qty unit_cents]}]
  (less (if (>= qty 6) 5 0) (* qty unit_cents)))

(defn order-total
  "The price of an order's lines, less its coupon."
  {:signature "(order {lines [:map], coupon :string?}) -> :int"}
  [{:keys [lines coupon]}]
  (less (get coupons coupon 0) (reduce + (map line-total lines))))
