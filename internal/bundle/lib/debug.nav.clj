(ns debug.nav
  "Walks the evidence of recorded runs. Keys are strings. A refused question fails with its error envelope."
  {:visibility :prompt})

(defn runs
  "Returns a page of runs, newest first. Options: limit, cursor, view (full or summary), and filters such as status."
  [options]
  (cap/unwrap! (tool/debug.nav.runs options)))

(defn open
  "Returns a run's summary, and its collections with the filters that each takes."
  [run-id]
  (cap/unwrap! (tool/debug.nav.open {"run_id" run-id})))

(defn read
  "Returns a page of one collection. Options: collection, limit, cursor, and its filters. Items may have relationships."
  [run-id options]
  (cap/unwrap! (tool/debug.nav.read (assoc options "run_id" run-id))))

(defn follow
  "Reads the target of one of an item's relationships. Options: limit, cursor. Returns {relationship page}."
  [run-id link options]
  (cond
    (not-every? #{"limit" "cursor" :limit :cursor} (keys options))
    (fail "follow takes only the options limit and cursor")

    (or (= "unavailable" (get link "state")) (not (map? (get link "filters"))))
    (fail "this relationship cannot be followed: it is unavailable, or has no filters")

    :else
    {"relationship" link
     "page" (read run-id (merge (get link "filters") options {"collection" (get link "target_collection")}))}))
