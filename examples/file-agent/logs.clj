(ns logs "A folder of log files.")

(defn- content-lines [answer]
  (split-lines (:content (cap/unwrap! answer))))

(defn files
  "Returns the names of the files, sorted."
  {:signature "() -> [:string]"}
  []
  (sort (keep #(second (re-matches #"\[FILE\] (.+\.log)" %))
              (content-lines (tool/logs.list {:path "."})))))

(defn lines
  "Returns the lines of a file."
  {:signature "(file :string) -> [:string]"}
  [file]
  (content-lines (tool/logs.read {:path file})))
