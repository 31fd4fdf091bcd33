;; Small programs over the data of data.schema.json, in the format of agents.clj.

;; Keys

(:totl_cents data/order) ;! unknown_key did you mean :total_cents? the keys are :id :customer_id

data/ordr ;! unknown_key did you mean data/order?

[(:total-cents data/order) (get data/order "total_cents") (data/order :id) (:anything data/meta) (:nickname data/user)]

(get data/order "total-cents") ;! unknown_key :total_cents

(let [{:keys [name agee]} data/user] [name agee]) ;! unknown_key :age

(get-in data/orders [0 :lines 0 :skew]) ;! unknown_key :sku

(-> data/order :lines first :qty) ;! unknown_key :quantity

(:length (:name data/user)) ;! unknown_key a string

(sort-by "created" data/orders) ;! unknown_key :created_at

(:qty (get data/stock 7)) ;! unknown_key :quantity

(select-keys data/user [:name :email]) ;! unknown_key :email

(:age (select-keys data/user [:name])) ;! unknown_key :name

(:age (dissoc data/user :age)) ;! unknown_key :age

(:rank (merge data/user {:level 1})) ;! unknown_key :level

(:level (last (map #(assoc % :lvl 1) data/orders))) ;! unknown_key :lvl

(reduce (fn [n o] (+ n (:cents o))) 0 data/orders) ;! unknown_key :total_cents

(loop [[o & more] data/orders n 0] (if o (recur more (+ n (:cents o))) n)) ;! unknown_key :total_cents

(letfn [(a [o] (b o)) (b [o] (:idd o))] (a data/order)) ;! unknown_key :id

(:statuss (apply max-key :total_cents data/orders)) ;! unknown_key :status

(:statuss (get (into {} (map (juxt :id identity)) data/orders) "o_1")) ;! unknown_key :status

(:statuss (first (into [] (comp (filter :coupon) (take 2)) data/orders))) ;! unknown_key :status

(into [] (comp (filter :cupon) (map :id)) data/orders) ;! unknown_key :coupon

(reduce-kv (fn [n _ os] (+ n (sum-by :total os))) 0 (group-by :status data/orders)) ;! unknown_key :total_cents

(reduce (fn [a b] (if (> (:total a) 0) a b)) data/orders) ;! unknown_key :total_cents

(update data/order :totl_cents inc) ;! type_error did you mean :total_cents?

(def big (filter #(> (:total_cents %) 100) data/orders))
(def big (map :id big))
(map :id big) ;! unknown_key a string

[(:b {:a 1}) (:level (assoc data/user :level 1)) (:x (assoc data/user (keyword (:name data/user)) 1)) (:x (merge data/user data/meta))]

[(:x (into data/user [[:x 1]])) (:x (conj data/user {:x 1})) (:x (update data/user :x (fnil inc 0))) (:y (:x (assoc-in data/user [:x :y] 1)))]

[(:n (set/rename-keys data/user {:name :n})) (:NAME (update-keys data/user str/upper-case)) (:x (if (:blocked data/user) {:x 1} data/user))]

;; A read with something to fall back on counts only as a slip for a key that is there.

[(get data/user :email "none") (:email data/user nil) (get-in data/order [:ship :city] "") (let [{:keys [vat] :or {vat 0}} data/order] vat)]

[(or (:email data/user) (:name data/user)) (or (:customerId data/order) (:customer_id data/order)) (or data/page 1)]

[(or (-> data/user :contact :name) (some-> data/user :email str/trim) (:name data/user)) (when (find data/user :email) (:email data/user))]

(or (:blokced data/user) (> data/limit 5)) ;! unknown_key did you mean :blocked?

(get data/user :nicknam "") ;! unknown_key did you mean :nickname?

(if (contains? data/user :email) (str/trim (:email data/user)) (when (contains? data/user :age) 1))

(defn label [x] (str (:name x) (:id x)))
[(label data/user) (label data/order)]

;; Kinds

(+ 1 (:name data/user)) ;! type_error argument 2 must be a number, but is a string

(< (:nickname data/user) 5) ;! type_error a string or nil

(> data/at 5) ;! type_error an instant

(> data/at "2024-01-01") ;! type_error a string

(sum-by :unit_price (:lines data/order)) ;! type_error parse-long

(apply + data/tags) ;! type_error a string

(reduce + (map :unit_price (:lines data/order))) ;! type_error a string

(> data/orders 3) ;! type_error count

(str/includes? data/tags "vip") ;! type_error a vector

(map data/orders :id) ;! type_error must be a collection

(let [[a b] data/user] a) ;! destructure_error {:keys

(for [x data/limit] x) ;! type_error a number

(let [name (:name data/user)] (name :a)) ;! not_callable a string

(inc (:totl {:total 1})) ;! type_error did you mean :total?

(defn twice [x] (* 2 x)) ;! type_error a string
[(twice 1) (twice (:name data/user))]

(defn unused [] (inc "a")) ;! type_error a string

[(* data/price 2) (inc (:score data/user)) (+ (:x data/meta) 1) (< data/at (Instant/now)) (inc (or (:x {}) 0))]

;; Guards and dead branches

(let [x (:name data/user)]
  [(if (number? x) (inc x) x) (when-not (string? x) (inc x)) (and (int? x) (pos? x)) (or (string? x) (inc x)) (cond (map? x) (:a x) (coll? x) (+ x 1))])

(let [x (:name data/user)]
  [(if (instance? Number x) (inc x) x) (case (type x) :string x (inc x)) (let [t (type x)] (when (= t :number) (inc x))) (when (ratio? x) (inc x))])

(let [x (:nickname data/user)] (cond (nil? x) 0 (string? x) 1 :else (inc x)))

(let [x (:nickname data/user)] (cond (string? x) 1 (not x) 0 :else (inc x)))

[(map inc (filter number? data/tags)) (when (every? number? data/tags) (sum data/tags)) (for [t data/tags :when (number? t)] (inc t))]

[(when false (inc "a")) (if (> 1 2) (inc "a") 1) (map #(inc "a") []) (when (seq []) (inc "a")) (cond :else 1 true (inc "a"))]

[(when (= 1 2.5) (inc "a")) (when (empty? "a") (inc "a")) (when (neg? 0.5) (inc "a"))]

(defn show [kind v] (if (= kind :count) (inc v) v))
(show :name "a")

(defn scale [n v] (if (> n 0) (* n v) v))
[(scale data/limit 2) (scale (- data/limit data/limit) "a")]

(defn numeric? [x] (try (inc x) true (catch Exception e false)))
(when (numeric? (:name data/user)) (inc (:name data/user)))

(let [x (:name data/user)] (when-not (instance? Number x) (return 0)) (inc x))

(return 1)
(inc "a")

(loop [best nil [x & more] [1 2]] (if x (recur (if (or (nil? best) (> x best)) x best) more) (inc best)))

;; Definitions and state

(def x "a")
(defn f [] (inc x))
(def x 1)
(f)

(def x "a")
(defn reset [] (def x 1))
(reset)
(inc x)

(def x "a")
(when (:blocked data/user) (def x 1))
(when (:blocked data/user) (inc x))

(let [a (atom "a")] (reset! a 1) (inc @a))

(defn inc [s] (str s "+"))
(inc "a")

(defn adder [n] (fn [x] (+ x n)))
(let [a (adder 1) b (adder "x")] (a 2))

;; Nothing counts in a try.

(try (+ 1 (:nam data/user) "a") (count) (tool/refund {}) (catch Exception e (inc "a")))

(defn safely [f] (try (f) (catch Exception e nil)))
(safely #(inc "a"))

(let [d (delay (inc "a"))] (try @d (catch Exception e 0)))

;; Arity

(count) ;! arity_error count cannot take 0 arguments

(defn f ([a] a) ([a b & more] b))
[(f 1) (f 1 2 3) (f)] ;! arity_mismatch takes 1 or 2 or more

(map (fn [k v] v) data/user) ;! arity_mismatch its parameters are [k v]

;; Comparisons

(not= :open (:status data/order)) ;! never_equal write "open"

(contains? #{:open :paid} (:status data/order)) ;! never_equal a string

(some #{:vip} data/tags) ;! never_equal write "vip"

(condp = (:status data/order) :open 1 2) ;! never_equal write "open"

(= "shiped" (:status data/order)) ;! never_equal did you mean "shipped"?

(let [s (:status data/order)]
  [(= (keyword s) :open) (or (= s :open) (= s "open")) (#{:open "open"} s) (case s (:open "open") 1 :paid 2 "paid" 2 3) (= s "archived") (= :a "a")])

;; Tools

(tool/refund "o_1" 5) ;! invalid_tool_args takes one map

(tool/refund :order-id "o_1") ;! invalid_tool_args amount_cents is missing

(tool/refund {"order-id" "o_1" :amount_cents 1}) ;! invalid_tool_args did you mean :order_id?

(tool/refund {:order_id 7 :amount_cents 1}) ;! invalid_tool_args must be a string

(tool/refund {:order_id "o" :amount_cents 1.5}) ;! invalid_tool_args an integer

(tool/search_issues {:query "a" :per-page 5}) ;! invalid_tool_args did you mean :perPage?

(map tool/get_customer data/tags) ;! invalid_tool_args takes one map

(= :success (:status (tool/list_orders))) ;! never_equal :ok :error

[(tool/refund data/meta) (tool/refund (merge data/meta {:reason :late})) (tool/label_issue {:issue_number 2.0 :labels #{:a}}) (tool/list_orders {:cursor nil})]

;; Errors of the compiler

(+ totl ;! unbound_var totl
   cnt) ;! unbound_var cnt

(+ 1 ;! parse_error
