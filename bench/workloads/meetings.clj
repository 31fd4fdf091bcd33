(def day-start 540)
(def day-end 1020)

(defn first-gap [busy minutes]
  (loop [t day-start
         [[start end] & more] (sort-by first busy)]
    (cond
      (> (+ t minutes) day-end) nil
      (or (nil? start) (<= (+ t minutes) start)) t
      :else (recur (max t end) more))))

(defn clock [t]
  (format "%02d:%02d" (quot t 60) (mod t 60)))

(defn book [{:keys [calendars] :as state} {:keys [id people minutes]}]
  (if-let [t (first-gap (mapcat calendars people) minutes)]
    (-> state
        (assoc :calendars (reduce #(update %1 %2 (fnil conj []) [t (+ t minutes)]) calendars people))
        (update :booked conj (str id " at " (clock t))))
    (update state :refused inc)))

(let [calendars (update-vals (group-by :who data/events) #(mapv (juxt :start :end) %))
      {:keys [booked refused]} (reduce book {:calendars calendars :booked [] :refused 0} data/requests)]
  {:booked (count booked) :refused refused :last (take-last 3 booked)})
