(ns kernel
  "Runs programs in the missions. Each function gives the answer's value, or else the error envelope.")

(defn- unwrap [answer]
  (if (= :ok (:status answer)) (:value answer) answer))

(defn eval
  "Evaluates a (program ...) form in a mission, and returns the outcome."
  [mission program]
  (unwrap (tool/kernel-eval {:mission mission :kind :embedded :program program})))

(defn eval-source
  "Evaluates source text in a mission, and returns the outcome."
  [mission source]
  (unwrap (tool/kernel-eval {:mission mission :kind :source :source source})))

(defn eval-with
  "Like eval, with JSON data that the program reads as data/params."
  [mission program params]
  (unwrap (tool/kernel-eval {:mission mission :kind :embedded :program program :params params})))

(defn eval-source-with
  "Like eval-source, with JSON data that the program reads as data/params."
  [mission source params]
  (unwrap (tool/kernel-eval {:mission mission :kind :source :source source :params params})))

(defn observe-source
  "Like eval-source, for a model's program: if the checker has :findings, nothing runs. An outcome with a :value also has :printed, the first max-chars of it as the program saw it."
  [mission source max-chars]
  (unwrap (tool/kernel-eval {:mission mission :kind :source :source source :observe max-chars})))

(defn check-source
  "Compiles source text against a mission's definitions, and runs nothing."
  [mission source]
  (unwrap (tool/kernel-check-source {:mission mission :source source})))

(defn check-terminal-source
  "Like check-source, but the text must also be a single return or fail form."
  [mission source]
  (unwrap (tool/kernel-check-source {:mission mission :source source :require :terminal})))

(defn mission-inventory
  "Returns JSON text that lists a mission's exports, tools and limits."
  [mission]
  (unwrap (tool/kernel-mission-inventory {:mission mission})))

(defn mission-model-context
  "Returns JSON text that describes a mission's API for a prompt."
  [mission]
  (unwrap (tool/kernel-mission-model-context {:mission mission})))

(defn validate-result
  "Checks a value against the manifest's result contract: {:enforced? :valid? :details}."
  [value]
  (let [answer (tool/kernel-result-contract {:value value})]
    (if (= :ok (:status answer)) (:value answer) (fail answer))))
