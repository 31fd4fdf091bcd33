(def days-before-month [0 31 59 90 120 151 181 212 243 273 304 334])

(defn day-number [date]
  (let [[y m d] (map parse-long (str/split date #"-"))
        leap-days (quot (if (> m 2) y (dec y)) 4)]
    (+ (* 365 y) leap-days (nth days-before-month (dec m)) d)))

(defn bucket [late]
  (condp >= late
    0 "current"
    30 "1-30"
    60 "31-60"
    "over 60"))

(defn totals-by [k rows]
  (reduce (fn [acc row] (update acc (k row) (fnil + 0) (:cents row))) {} rows))

(let [today (day-number data/today)
      paid (totals-by (comp str/upper-case :ref) data/payments)
      known (set (map :id data/invoices))
      open (for [{:keys [id customer issued terms cents]} data/invoices
                 :let [owed (- cents (get paid id 0))]
                 :when (pos? owed)]
             {:customer customer :cents owed :bucket (bucket (- today (day-number issued) terms))})]
  {:aging (totals-by :bucket open)
   :unmatched (count (remove known (keys paid)))
   :chase (->> open
               (filter #(= "over 60" (:bucket %)))
               (totals-by :customer)
               (sort-by (fn [[customer cents]] [(- cents) customer]))
               (take 3)
               (map first))})
