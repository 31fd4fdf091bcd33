(ns billing "Invoices, each in its customer's currency.")

(def ^:private euros-per-hundred {"EUR" 100 "SEK" 9 "USD" 92})

(defn invoices
  "Returns every invoice. due is a date such as 2026-01-31."
  {:signature "() -> [{id :string, customer :string, currency :string, cents :int, due :string, paid :bool}]"}
  []
  data/invoices)

(defn euro-cents
  "Converts an amount to euro cents."
  {:signature "(cents :int, currency :string) -> :int"}
  [cents currency]
  (quot (* cents (euros-per-hundred currency)) 100))
