;; Less usual ways to write the programs of agents.clj, in its format.

(let [r (tool/get_customer {:customer_id "c"})]
  (if-let [err (or (:error r) (when (= :error (:status r)) (:reason r)))] (fail err) (:name (:value r))))

(defn unwrap [r] (if (and (map? r) (contains? r :value)) (:value r) r))
(defn rows [v] (cond (sequential? v) v (map? v) (or (:items v) (:orders v) (:data v)) :else []))
[(map :id (rows (unwrap (tool/list_orders {})))) (map :title (rows (unwrap (tool/search_issues {:query "a"}))))]

(let [os (:orders (:value (tool/list_orders {})))
      stats (reduce (fn [{:keys [lo hi] :as s} {c :total_cents}] (assoc s :lo (if lo (min lo c) c) :hi (if hi (max hi c) c))) {} os)]
  (- (:hi stats) (:lo stats)))

(loop [page 1 seen #{} out []]
  (let [items (get-in (tool/search_issues {:query "x" :page page}) [:value :items])]
    (if (or (empty? items) (> page 5)) out
      (recur (inc page) (into seen (map :number items)) (into out (remove #(seen (:number %)) items))))))

(defn fmt [v] (cond (nil? v) "-" (number? v) (format "%.2f" (double v)) (keyword? v) (name v) (map? v) (str/join "," (map fmt (vals v))) :else (str/trim v)))
(map (fn [o] (update-vals (select-keys o [:id :total_cents :coupon]) fmt)) (:orders (:value (tool/list_orders {}))))

(defn fetch [& {:keys [status limit] :or {limit 20}}]
  (:orders (:value (tool/list_orders (cond-> {:limit limit} status (assoc :status status))))))
[(count (fetch)) (count (fetch :status "paid"))]

(defn fetch [cursor] (:value (tool/list_orders (if cursor {:cursor cursor} {}))))
(count (mapcat :orders (iteration fetch :kf :next_cursor)))

(defn search [q page] (tool/search_issues (merge {:query q} (when page {:page page}))))
[(search "a" nil) (search "b" 2)]

(defn search [q page] (tool/search_issues (into {} (remove (comp nil? val) {:query q :page page}))))
(search "a" nil)

(let [o (first (:orders (:value (tool/list_orders {}))))
      o (update o :status keyword)
      o (update o :lines (fn [ls] (mapv #(update % :unit_price parse-double) ls)))]
  (when (= :paid (:status o)) (sum (map #(* (:quantity %) (:unit_price %)) (:lines o)))))

(let [os (walk/keywordize-keys (:orders (:value (tool/list_orders {}))))
      {paid "paid" open "open"} (group-by :status os)
      counts (frequencies (map :status os))]
  [(count paid) (count open) (+ (:paid counts 0) (get counts "open" 0))])

(def cache (atom {}))
(defn customer [id] (or (@cache id) (let [c (:value (tool/get_customer {:customer_id id}))] (swap! cache assoc id c) c)))
(map (comp :email customer :customer_id) (:orders (:value (tool/list_orders {}))))

(defmulti weigh :kind)
(defmethod weigh "charge" [e] (:amount e))
(defmethod weigh :default [_] 0)
(sum (map weigh (:events (:value (tool/events {:since "x"})))))

(let [pairs (for [o (:orders (:value (tool/list_orders {})))] [(:id o) (:total_cents o) (:status o)])]
  (->> pairs (filter (fn [[_ c s]] (and (> c 5) (= s "paid")))) (sort-by second) reverse (map first) (str/join ", ")))

(let [results (mapv (fn [id] (let [r (tool/get_customer {:customer_id id})] (if (= :ok (:status r)) (:value r) {:error (:reason r) :id id}))) ["a" "b"])]
  {:failed (filter :error results) :names (keep :name results)})

(let [[a b] (pcalls #(tool/list_orders {}) #(tool/search_issues {:query "x"}))]
  [(count (:orders (:value a))) (:total_count (:value b))])

(let [os (:orders (:value (tool/list_orders {})))
      days (fn [o] (.between ChronoUnit/DAYS (LocalDate/parse (subs (:created_at o) 0 10)) (LocalDate/now)))]
  (map :id (filter #(> (days %) 30) os)))

(defn flat [node prefix]
  (let [p (str prefix "/" (:name node))]
    (if (:children node) (mapcat #(flat % p) (:children node)) [{:path p :size (:size node)}])))
(take 3 (sort-by :size > (flat (:value (tool/tree {:path "/"})) "")))

(let [os (:orders (:value (tool/list_orders {})))
      rank (zipmap (map :id os) (range))]
  (map-indexed (fn [i [a b]] (+ i (rank (:id a)) (- (:total_cents b) (:total_cents a)))) (partition 2 1 os)))

(let [[a b] (pcalls #(tool/list_orders {}) #(tool/search_issues {:query "x"}))]
  (:totalcount (:value b))) ;! unknown_key :total_count

(let [os (:orders (:value (tool/list_orders {})))]
  (for [[status group] (group-by :status os) :when (= status :paid)] (count group))) ;! never_equal write "paid"

(let [os (:orders (:value (tool/list_orders {})))]
  (for [[price n] (frequencies (map :unit_price (mapcat :lines os)))] (* price n))) ;! type_error a string

(defn fetch [cursor] (:value (tool/list_orders (if cursor {:cursor cursor} {}))))
(map :ident (mapcat :orders (iteration fetch :kf :next_cursor))) ;! unknown_key :id

(map :bytes (tree-seq :children :children (:value (tool/tree {:path "/"})))) ;! unknown_key :size

(let [os (:orders (:value (tool/list_orders {})))]
  (map :amount (apply concat (map :lines os)))) ;! unknown_key :sku

(let [os (:orders (:value (tool/list_orders {})))]
  (map :amount (flatten (map :lines os)))) ;! unknown_key :sku

(let [os (:orders (:value (tool/list_orders {})))]
  (sort #(compare (:date %1) (:created_at %2)) os)) ;! unknown_key :created_at

(let [os (:orders (:value (tool/list_orders {})))]
  (reduce (fn [m o] (update m (:status o) (fnil + 0) (:created_at o))) {} os)) ;! type_error a string

(let [os (:orders (:value (tool/list_orders {})))]
  (filter (every-pred :coupon :paid) os)) ;! unknown_key :paid

(let [os (:orders (:value (tool/list_orders {})))]
  (transduce (map :total) + 0 os)) ;! unknown_key :total_cents

(let [os (:orders (:value (tool/list_orders {})))]
  (map #(Math/round (:unit_price %)) (mapcat :lines os))) ;! java_type_error a string

(let [by-id (into {} (for [o (:orders (:value (tool/list_orders {})))] [(:id o) o]))]
  (for [id (keys by-id)] (:state (get by-id id)))) ;! unknown_key :status

(let [os (:orders (:value (tool/list_orders {})))]
  (map count (partition-by :day os))) ;! unknown_key :day

(let [os (:orders (:value (tool/list_orders {})))]
  (filter (complement :paid) os)) ;! unknown_key :paid

(let [is (:items (:value (tool/search_issues {:query "x"})))]
  (doseq [i is] (tool/label_issue {:issue_number (str (:number i)) :labels ["a"]}))) ;! invalid_tool_args must be a number

(let [is (:items (:value (tool/search_issues {:query "x"})))]
  (doseq [i is] (tool/label_issue {:issue_number (:number i) :labels (:labels i)}))) ;! invalid_tool_args must be a string

(let [r (tool/list_orders {})]
  (map :id (:value r))) ;! unknown_key an entry of a map

(let [r (tool/query {:sql "x"})]
  (when (pos? (get-in r [:value :count])) (:rows (:value r)))) ;! unknown_key :row_count

(:id (filter :coupon (:orders (:value (tool/list_orders {}))))) ;! unknown_key (:id (first xs))
