(ns cap "Helpers for calling tools." {:visibility :discoverable})

(defn list
  "Returns the tools that a model may be shown here, by name."
  []
  (tool/cap-list {}))

(defn describe
  "Returns one tool's description, effect and schemas, or nil."
  [name]
  (tool/cap-describe {:name name}))

(defn unwrap!
  "Returns the value in a tool's answer, or fails with the answer."
  [answer]
  (if (= :ok (:status answer)) (:value answer) (fail answer)))

(defn with-cursor
  "Returns args with \"cursor\" set, or without it if cursor is nil."
  [args cursor]
  (let [others (dissoc args "cursor" :cursor)]
    (if (nil? cursor) others (assoc others "cursor" cursor))))

(defn- give-up [kind reason]
  (fail {:status :error :kind kind :reason reason}))

(defn collect-pages
  "Calls fetch with nil and then each \"next_cursor\", at most max-pages times. Returns {items pages complete?}."
  [fetch max-pages]
  (when-not (pos-int? max-pages)
    (give-up :invalid-request :invalid-max-pages))
  (loop [cursor nil, items [], pages 1, first-hash nil]
    (let [page (fetch cursor)
          snapshot (get page "snapshot_hash")
          items (into items (get page "items"))
          cursor (get page "next_cursor")]
      (cond
        (and (> pages 1) (not= snapshot first-hash))
        (give-up :invalid-response :snapshot-changed)

        (and (some? cursor) (< pages max-pages))
        (recur cursor items (inc pages) snapshot)

        :else
        (cond-> {"items" items "pages" pages "complete?" (nil? cursor)}
          (some? snapshot) (assoc "snapshot_hash" snapshot))))))

(defn- text? [x]
  (and (string? x) (not (blank? x))))

(defn- page-flaw [page snapshot seen]
  (let [cursor (when (map? page) (get page "next_cursor"))]
    (cond
      (not (and (map? page) (sequential? (get page "items")))) :invalid-items
      (not (text? (get page "snapshot_hash"))) :missing-snapshot-hash
      (and snapshot (not= snapshot (get page "snapshot_hash"))) :snapshot-changed
      (not (contains? page "next_cursor")) :missing-next-cursor
      (nil? cursor) nil
      (not (text? cursor)) :invalid-cursor
      (contains? seen cursor) :cursor-cycle)))

(defn fold-pages
  "Reduces with step the \"items\" of each page that (fetch cursor) gives. Options: max_pages and, to resume, cursor with
  snapshot_hash. Returns {value pages complete? next_cursor snapshot_hash}."
  [fetch step initial options]
  (let [options (when (map? options) options)
        max-pages (get options "max_pages")
        start (get options "cursor")]
    (cond
      (not (pos-int? max-pages)) (give-up :invalid-request :invalid-max-pages)
      (nil? start) nil
      (not (text? start)) (give-up :invalid-request :invalid-cursor)
      (not (text? (get options "snapshot_hash"))) (give-up :invalid-request :missing-snapshot-hash))
    (loop [cursor start, value initial, pages 1, snapshot (when start (get options "snapshot_hash")), seen #{start}]
      (let [page (fetch cursor)
            _ (some->> (page-flaw page snapshot seen) (give-up :invalid-response))
            value (reduce step value (get page "items"))
            cursor (get page "next_cursor")
            snapshot (get page "snapshot_hash")]
        (if (and cursor (< pages max-pages))
          (recur cursor value (inc pages) snapshot (conj seen cursor))
          {"value" value "pages" pages "complete?" (nil? cursor) "next_cursor" cursor "snapshot_hash" snapshot})))))
