(ns agent.native "The one tool that a model is offered, and the reading of its reply.")

(def ^:private tool-name "run_ptc_lisp")

(defn tool-schema
  "Returns the function tool through which a model submits a program."
  []
  {"type" "function"
   "function" {"name" tool-name
               "description" "Runs a PTC-Lisp program, and reports its value or its error."
               "parameters" {"type" "object"
                             "properties" {"program" {"type" "string" "description" "The source of the program."}}
                             "required" ["program"]
                             "additionalProperties" false}}})

(defn- refuse [reason]
  {:kind :protocol-error :reason reason})

(def ^:private ended-early #{"length" "refusal" "content_filter"})

(defn- text? [x]
  (and (string? x) (not (blank? x))))

(defn- arguments-of [call]
  (let [given (or (get call "args") (get call "arguments") (get-in call ["function" "arguments"]))]
    (if (string? given) (json/parse-string given) given)))

(defn- read-call [call content max-chars]
  (let [id (get call "id")
        args (arguments-of call)
        source (get args "program")]
    (cond
      (not= tool-name (or (get call "name") (get-in call ["function" "name"]))) (refuse :wrong-tool-name)
      (not (text? id)) (refuse :invalid-tool-call-id)
      (or (not (map? args)) (get call "args_error")) (refuse :invalid-json-arguments)
      (not (and (= 1 (count args)) (contains? args "program"))) (refuse :extra-or-missing-arguments)
      (not (string? source)) (refuse :program-not-string)
      (blank? source) (refuse :program-empty)
      (> (count source) max-chars) (refuse :program-too-large)
      :else {:kind :tool-call
             :program source
             :rationale (when (text? content) content)
             :tool-call-id id
             :public-tool-call call})))

(defn normalize
  "Reads what llm/request returned as an action of :kind :tool-call, :protocol-error or :provider-error."
  [response max-chars]
  (let [calls (get response "tool_calls")
        content (get response "content")]
    (cond
      (not (map? response)) (refuse :invalid-response)
      (= :error (:status response)) {:kind :provider-error :error response}
      (ended-early (get response "finish_reason")) (assoc (refuse (keyword (get response "finish_reason"))) :ended-early? true)
      (not (vector? calls)) (refuse (if (text? content) :assistant-text-without-tool-call :missing-tool-call))
      (not= 1 (count calls)) (refuse :multiple-or-missing-tool-calls)
      :else (read-call (first calls) content max-chars))))
