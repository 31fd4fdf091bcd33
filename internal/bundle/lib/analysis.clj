(ns analysis "Questions about recorded runs. Keys are strings. A refused question fails with its error envelope.")

(defn- about [run-id options]
  (assoc options "run_id" run-id))

(defn runs
  "Returns a page of runs, newest first. Options: limit, cursor, view, status, run_id, trace_id, name, model, provider, bundle, tags, from, to."
  [options]
  (cap/unwrap! (tool/analysis-runs options)))

(defn overview
  "Returns a run's summary and, with private evidence, its result."
  [run-id]
  (cap/unwrap! (tool/analysis-overview (about run-id {}))))

(defn activity
  "Returns a run's events and, with private evidence, its tool calls, prints and errors."
  [run-id options]
  (cap/unwrap! (tool/analysis-activity (about run-id options))))

(defn conversation
  "Returns a run's model conversations, turn by turn. Needs private evidence."
  [run-id options]
  (cap/unwrap! (tool/analysis-conversation (about run-id options))))

(defn failure
  "Returns why a run failed and, with private evidence, the programs involved."
  [run-id options]
  (cap/unwrap! (tool/analysis-failure (about run-id options))))

(defn source
  "Returns a run's components and generated programs. Needs private evidence."
  [run-id options]
  (cap/unwrap! (tool/analysis-source (about run-id options))))

(defn open
  "Returns a run's overview, and its collections with the filters that each takes."
  [run-id]
  (cap/unwrap! (tool/analysis-open (about run-id {}))))

(defn read
  "Returns a page of one collection of a run. Options: collection, limit, cursor, and its filters."
  [run-id options]
  (cap/unwrap! (tool/analysis-read (about run-id options))))
