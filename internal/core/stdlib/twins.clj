;; The lazy twins of the builtins. The machine calls one when the builtin of its
;; name has refused a stream, so the other arguments have mostly been checked.
;;
;; A for gives a stream when it meets one. A call of a builtin with a function that is
;; written out is compiled as a loop, which walks a stream and keeps none of it.
;;
;; (split s) gives nil, or the items at hand and the stream after them.
;; (chain items s) puts them together again.
(fn [split chain]
  (letfn
   [(iterate [f x] (cons x (lazy-seq (iterate f (f x)))))
    (repeatedly [f] (lazy-seq (cons (f) (repeatedly f))))
    (range [from step]
      (lazy-seq
       (let [items (core/reductions + from (repeat 31 step))]
         (chain items (range (+ (peek items) step) step)))))
    (iteration [step {:keys [somef vf kf initk] :or {somef some? vf identity kf identity}}]
      ((fn from [k]
         (lazy-seq
          (let [answer (step k)]
            (when (somef answer)
              (cons (vf answer) (lazy-seq (when-some [k (kf answer)] (from k))))))))
       initk))
    (cycle [s] (lazy-seq (when (seq s) (join s (lazy-seq [(cycle s)])))))

    ;; The items of s, and then those of each of colls.
    (join [s colls]
      (lazy-seq
       (if-let [[items more] (split s)]
         (chain items (join more colls))
         (when-let [[colls-at-hand later] (split colls)]
           (if (or later (next colls-at-hand))
             (join (first colls) (rest colls))
             (first colls))))))
    (concat [& colls] (join nil colls))
    (conj [s & xs] (core/reduce (fn [s x] (cons x s)) s xs))
    (apply [f & args]
      (let [spread (concat (butlast args) (core/last args))]
        (if (= f core/concat)
          (join nil spread)
          (core/apply f (vec spread)))))

    (rows [colls]
      (lazy-seq
       (when (core/every? #(seq %) colls)
         (cons (core/mapv first colls) (rows (core/mapv rest colls))))))
    (map
      ([f s] (for [x s] (f x)))
      ([f a b] (lazy-seq (when (and (seq a) (seq b)) (cons (f (first a) (first b)) (map f (rest a) (rest b))))))
      ([f a b & colls] (for [row (rows (into [a b] colls))] (core/apply f row))))
    (mapv [f & colls] (vec (core/apply map f colls)))
    (pmap [f & colls] (join nil (for [batch (partition-all 32 (rows colls))] (core/pmap #(core/apply f %) batch))))
    (mapcat [f & colls] (join nil (core/apply map f colls)))
    (map-indexed [f s] (core/map-indexed (fn [i x] (f i x)) s))
    (zip [a b] (map vector a b))
    (zipmap [ks vs] (let [pairs (vec (zip ks vs))] (core/zipmap (core/mapv first pairs) (core/mapv second pairs))))
    (interleave [& colls] (join nil (rows colls)))
    (interpose [separator s] (drop 1 (for [x s, y [separator x]] y)))
    (flatten [s] (mapcat #(if (sequential? %) (core/flatten %) [%]) s))
    (replace [substitutes s] (for [x s] (first (core/replace substitutes [x]))))
    (reductions
      ([f s] (lazy-seq (if (seq s) (reductions f (first s) (rest s)) [(f)])))
      ([f result s]
       (if (reduced? result)
         (chain [(unreduced result)] nil)
         (cons result (lazy-seq (when (seq s) (reductions f (f result (first s)) (rest s))))))))

    (filter [pred s] (for [x s :when (pred x)] x))
    (remove [pred s] (for [x s :when (not (pred x))] x))
    (keep [f s] (core/keep (fn [x] (f x)) s))
    (keep-indexed [f s] (core/keep-indexed (fn [i x] (f i x)) s))
    (unseen [key seen s]
      (lazy-seq
       (when (seq s)
         (let [x (first s), k (key x)]
           (if (contains? seen k)
             (unseen key seen (rest s))
             (cons x (unseen key (core/conj seen k) (rest s))))))))
    (distinct [s] (unseen identity #{} s))
    (distinct-by [key s] (unseen #(ffirst (group-by key [%])) #{} s))
    (dedupe [s] (lazy-seq (when (seq s) (let [x (first s)] (cons x (dedupe (drop-while #(= x %) s)))))))

    (take [n s]
      (lazy-seq
       (when-let [[items more] (and (pos? n) (split s))]
         (chain (core/take n items) (take (- n (core/count items)) more)))))
    (drop [n s]
      (lazy-seq
       (when-let [[items more] (split s)]
         (if (< n (core/count items))
           (chain (core/drop n items) more)
           (drop (- n (core/count items)) more)))))
    (take-while [pred s] (for [x s :while (pred x)] x))
    (drop-while [pred s] (lazy-seq (if (and (seq s) (pred (first s))) (drop-while pred (rest s)) s)))
    (take-nth [n s] (lazy-seq (when (seq s) (cons (first s) (take-nth n (drop n s))))))
    (drop-last
      ([s] (drop-last 1 s))
      ([n s] (map (fn [x _] x) s (drop n s))))
    (split-at [n s] [(take n s) (drop n s)])
    (split-with [pred s] [(take-while pred s) (drop-while pred s)])

    (partition-all
      ([n s] (partition-all n n s))
      ([n step s] (lazy-seq (when (seq s) (cons (vec (take n s)) (partition-all n step (drop step s)))))))
    (partition
      ([n s] (partition n n s))
      ([n step s] (take-while #(<= n (core/count %)) (partition-all n step s)))
      ([n step pad s]
       (lazy-seq
        (when (seq s)
          (let [part (vec (take n s))]
            (if (<= n (core/count part))
              (cons part (partition n step pad (drop step s)))
              [(vec (take n (concat part pad)))]))))))
    (partition-by [f s]
      ((fn runs [marked]
         (lazy-seq
          (when (seq marked)
            (let [mark (ffirst marked)
                  run (core/mapv second (core/take-while #(= mark (first %)) marked))]
              (cons run (runs (drop (core/count run) marked)))))))
       (for [x s] [(f x) x])))

    (reduce
      ([f s] (if (seq s) (reduce f (first s) (rest s)) (f)))
      ([f init s] (core/reduce (fn [result x] (f result x)) init s)))
    (count [s] (loop [n 0, s s] (if-let [[items more] (split s)] (recur (+ n (core/count items)) more) n)))
    (last [s] (core/reduce (fn [_ x] x) nil s))
    (some [pred s] (core/some (fn [x] (pred x)) s))
    (every? [pred s] (core/every? (fn [x] (pred x)) s))
    (run! [f s] (doseq [x s] (f x)))]

    {:iterate iterate :repeatedly repeatedly :range range :iteration iteration :cycle cycle
     :concat concat :conj conj :apply apply
     :map map :mapv mapv :pmap pmap :mapcat mapcat :map-indexed map-indexed :zip zip :zipmap zipmap
     :interleave interleave :interpose interpose :flatten flatten :replace replace :reductions reductions
     :filter filter :remove remove :keep keep :keep-indexed keep-indexed
     :distinct distinct :distinct-by distinct-by :dedupe dedupe
     :take take :drop drop :take-while take-while :drop-while drop-while :take-nth take-nth :drop-last drop-last
     :split-at split-at :split-with split-with
     :partition partition :partition-all partition-all :partition-by partition-by
     :reduce reduce :count count :last last :some some :every? every? :run! run!
     :not-any? (comp not some) :not-every? (comp not every?)
     ;; A source that does not name this is compiled as if no reduction could end early.
     :reduced reduced}))
