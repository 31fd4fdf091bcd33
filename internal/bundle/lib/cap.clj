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
