(ns entry "Reads of a recorded run's entries: its REPL forms and mission programs. Pass an answer's \"next\" or \"previous\" back to move.")

(defn- answer [envelope]
  (if (= :ok (:status envelope)) (:value envelope) (fail envelope)))

(defn source
  "Returns a window of an entry's source. Options: entry, offset, limit."
  ([] (source {}))
  ([options] (answer (tool/entry-source options))))

(defn output
  "Returns a window of what an entry printed, and of its value or error. Options: entry, offset, limit."
  ([] (output {}))
  ([options] (answer (tool/entry-output options))))

(defn prompt
  "Returns a window of a model call. Options: entry, prompt, field (request, reply or error), offset, limit."
  ([] (prompt {}))
  ([options] (answer (tool/entry-prompt options))))

(defn journal
  "Returns the failure, the prompts and a page of the steps of an entry, or of the run. Options: entry, offset, limit."
  ([] (journal {}))
  ([options] (answer (tool/entry-journal options))))
