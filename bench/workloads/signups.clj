(defn type-ok? [kind value]
  (case kind
    "string" (string? value)
    "number" (number? value)
    "email" (and (string? value) (re-matches #"[^@ ]+@[^@ ]+\.[a-z]+" value))))

(defn problem [{:keys [required shortest options] :as rule} value]
  (cond
    (nil? value) (when required "is missing")
    (not (type-ok? (:type rule) value)) (str "is not a valid " (:type rule))
    (and shortest (< (count value) shortest)) "is too short"
    (and (:min rule) (not (<= (:min rule) value (:max rule)))) "is out of range"
    (and options (not-any? #{value} options)) "is not allowed"))

(defn validate [form]
  (keep (fn [{:keys [field] :as rule}]
          (when-let [message (problem rule (get form field))]
            (str field " " message)))
        data/schema))

(let [invalid (->> data/forms
                   (map #(assoc % :errors (validate %)))
                   (filter (comp seq :errors)))
      {:keys [id errors]} (last invalid)]
  {:valid (- (count data/forms) (count invalid))
   :errors (frequencies (mapcat :errors invalid))
   :last (str "#" id ": " (str/join "; " errors))})
