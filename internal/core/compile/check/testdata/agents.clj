;; Programs as a model writes them, over the tools of tools.json: twenty right, and twenty with one slip.
;; A blank line parts them. A line with a finding ends in ";!", its reason, and some of its words.

(let [orders (get-in (tool/list_orders {:status "paid" :limit 100}) [:value :orders])]
  (return {:count (count orders) :revenue (/ (reduce + (map :total_cents orders)) 100.0)}))

(defn all-orders []
  (loop [cursor nil acc []]
    (let [{:keys [orders next-cursor]} (:value (tool/list_orders {:cursor cursor :limit 50}))
          acc (into acc orders)]
      (if next-cursor (recur next-cursor acc) acc))))
(->> (all-orders) (group-by :customer-id)
     (map (fn [[id os]] {:id id :spent (sum-by :total-cents os)}))
     (sort-by :spent >) (take 3))

(defn ok! [r] (if (= :ok (:status r)) (:value r) (fail (select-keys r [:kind :reason :details]))))
(doseq [o (:orders (ok! (tool/list_orders {:status :cancelled})))
        :when (pos? (:total_cents o))]
  (println (:refund_id (ok! (tool/refund {:order-id (:id o) :amount-cents (:total_cents o) :reason "cancelled"})))))

(let [ids (distinct (map :customer_id (:orders (:value (tool/list_orders {})))))
      customers (pmap #(:value (tool/get_customer {:customer_id %})) ids)]
  (frequencies (map #(get-in % [:address :country] "unknown") customers)))

(let [issues (-> (tool/search_issues {:query "is:open bug" :perPage 100}) :value :items)]
  (for [{:keys [number title assignee] {:keys [login]} :user} issues
        :when (nil? assignee)]
    (format "#%d %s (%s)" number title login)))

(defn size [node]
  (if (= "file" (:type node)) (or (:size node) 0) (reduce + 0 (map size (:children node)))))
(size (:value (tool/tree {:path "/srv"})))

(let [rows (get-in (tool/query {:sql "select region, amount from sales where year = ?" :params [2024]}) [:value :rows])]
  (reduce (fn [m {:keys [region amount]}] (update m region (fnil + 0) amount)) {} rows))

(reduce (fn [acc e]
          (case (:kind e)
            "charge" (update acc :total + (:amount e))
            "note" (update acc :notes conj (str/trim (:text e)))
            (let [v (:value e)] (update acc :total + (if (string? v) (parse-double v) v)))))
        {:total 0 :notes []}
        (get-in (tool/events {:since "2024-01-01"}) [:value :events]))

(let [c (:value (tool/get_customer {:customer_id "c_1"}))
      args (cond-> {:to [(:email c)] :subject "Your credit"}
             (:credit_cents c) (assoc :body (str "You have " (/ (:credit_cents c) 100)))
             (nil? (:credit_cents c)) (assoc :body "You have none"))]
  (:status (tool/send_email args)))

(def orders (-> (tool/list_orders {:limit 200}) :value :orders))
(def lines (mapcat :lines orders))
(->> lines
     (map #(assoc % :amount (* (:quantity %) (parse-double (:unit_price %)))))
     (group-by :sku)
     (map (fn [[sku ls]] [sku (reduce + (map :amount ls))]))
     (into {}))

(let [stale? (fn [i] (neg? (compare (:updatedAt i) "2024-01-01")))
      labelled? (fn [i] (some #(= "stale" (:name %)) (:labels i)))]
  (->> (get-in (tool/search_issues {:query "repo:x"}) [:value :items])
       (filter stale?) (remove labelled?)
       (mapv #(tool/label_issue {:issue_number (:number %) :labels (conj (mapv :name (:labels %)) "stale")}))
       (filter #(= (:status %) :ok)) count))

(let [r (tool/create_event {:title "Review" :when {:start "2025-01-02T10:00" :end "2025-01-02T11:00"}
                            :attendees (for [e ["a@x.org" "b@x.org"]] {:email e :optional false})})]
  (if (= (:status r) :error) (return {:error (:reason r) :retry (:retryable? r)}) (return (get-in r [:value :id]))))

(defn retry [n f]
  (let [r (f)] (if (or (= :ok (:status r)) (<= n 1) (not (:retryable? r))) r (recur (dec n) f))))
(:name (:value (retry 3 #(tool/get_customer {"customer_id" "c_9"}))))

(let [total (atom 0)]
  (doseq [o (:orders (:value (tool/list_orders {}))) l (:lines o)]
    (swap! total + (:quantity l)))
  @total)

(let [orders (:orders (:value (tool/list_orders {})))
      by-id (into {} (map (juxt :id identity) orders))
      best (apply max-key :total_cents orders)]
  {:best (select-keys best [:id :total_cents]) :active (count (filter (comp #{"open" "paid"} :status) (vals by-id)))})

(defn page [n] (:items (:value (tool/search_issues {:query "label:bug" :page n}))))
(->> (iterate inc 1) (map page) (take-while seq) (apply concat) (map (comp :login :user)) frequencies (sort-by val >) (take 5))

(let [files (filter #(= "file" (:type %)) (tree-seq :children :children (:value (tool/tree :path "."))))]
  (str/join "\n" (map #(str (:name %) " " (quot (:size % 0) 1024) " KB") files)))

(defn cents [x] (cond (number? x) (long (* 100 x)) (string? x) (cents (parse-double x)) :else 0))
(for [o (:orders (:value (tool/list_orders {:status "open"})))]
  (merge (dissoc o :lines) {:check (= (:total_cents o) (sum (map #(* (:quantity %) (cents (:unit_price %))) (:lines o))))}))

(let [r (tool/search_issues {:query "crash"}) v (:value r)]
  (when-let [top (first (sort-by (comp - :comments) (or (:items v) (:results v))))]
    (some-> top :assignee :login str/upper-case)))

(let [base {:subject "Shipped" :body "It is on its way."}]
  (->> (:orders (:value (tool/list_orders {:status "shipped"})))
       (keep (fn [o] (:value (tool/get_customer (select-keys o [:customer_id])))))
       (filter #(not= (:tier %) "free"))
       (run! #(tool/send_email (assoc base :to [(:email %)])))))

(let [orders (get-in (tool/list_orders {:status "paid"}) [:value :orders])]
  (return (reduce + (map :total orders)))) ;! unknown_key did you mean :total_cents?

(let [r (tool/list_orders {:limit 10})]
  (count (:orders r))) ;! unknown_key it is under :value

(doseq [o (:orders (:value (tool/list_orders {:status "cancelled"})))]
  (tool/refund {:order_id (:id o) :amount (:total_cents o)})) ;! invalid_tool_args did you mean :amount_cents?

(let [c (:value (tool/get_customer {:customer_id "c_1"}))]
  (tool/send_email {:to [(:email c)] :body "Hello"})) ;! invalid_tool_args subject is missing

(let [c (:value (tool/get_customer {:customer_id "c_1"}))]
  (tool/send_email {:to (:email c) :subject "Hi" :body "Hello"})) ;! invalid_tool_args to must be a vector

(->> (:orders (:value (tool/list_orders {})))
     (filter #(= (:status %) :paid)) ;! never_equal write "paid"
     count)

(defn line-total [{:keys [quantity unit-price]}]
  (* quantity unit-price)) ;! type_error parse-double
(->> (tool/list_orders {}) :value :orders (mapcat :lines) (map line-total) sum)

(filter #(> (:created_at %) "2024-06-01") ;! type_error compare orders text
        (:orders (:value (tool/list_orders {}))))

(let [r (tool/refund {:order_id "o_1" :amount_cents 500})]
  (if (= "ok" (:status r)) :done (fail r))) ;! never_equal write :ok

(defn describe-issue [issue prefix] (str prefix (:title issue)))
(mapv describe-issue (:items (:value (tool/search_issues {:query "bug"})))) ;! arity_mismatch but takes 2

(for [i (:items (:value (tool/search_issues {:query "bug"})))]
  [(:number i) (:updated_at i)]) ;! unknown_key did you mean :updatedAt?

(loop [cursor nil acc []]
  (let [page (:value (tool/list_orders {:cursor cursor}))
        acc (concat acc (:orders page))]
    (if-let [more (:next page)] (recur more acc) acc))) ;! unknown_key did you mean :next_cursor?

(defn walk [node]
  (cons (:name node) (mapcat walk (:childs node)))) ;! unknown_key :children
(walk (:value (tool/tree {:path "/"})))

(frequencies
 (for [e (:events (:value (tool/events {:since "2024"})))]
   (case (:kind e) :charge :money "note" :words :other))) ;! never_equal write "charge"

(tool/create_event {:title "Review" :when {:start "2025-01-02T10:00" :end "2025-01-02T11:00"} ;! invalid_tool_args attendees[0] must be a map
                    :attendees ["a@x.org"]})

(let [issues (:items (:value (tool/search_issues {:query "bug"})))]
  (map #(:name (:labels %)) issues)) ;! unknown_key (map :name xs)

(count (:orders (:value (tool/list_orders {:status "canceled"})))) ;! invalid_tool_args did you mean "cancelled"?

(let [by-customer (group-by :customer_id (:orders (:value (tool/list_orders {}))))]
  (for [[id orders] by-customer
        :let [c (:value (tool/get_customer {:customer_id id}))]]
    {:city (:city c) :orders (count orders)})) ;! unknown_key it is under :address

(let [issues (:items (:value (tool/search_issues {:query "bug"})))]
  (doseq [i (remove #(#{:closed :merged} (:state %)) issues)] ;! never_equal write "closed"
    (tool/label_issue {:issue_number (:number i) :labels ["triage"]})))

(let [orders (:orders (:value (tool/list_orders {})))
      totals (reduce (fn [m o] (assoc m (:id o) (:total_cents o))) {} orders)]
  (subs (str (apply max (vals totals))))) ;! arity_error write (subs s start)
