(ns agent.core "An agent: asks a model for a program, runs it in a mission, and reports back until it returns.")

(defn- host-failure [kind reason]
  (fail (result/error kind reason)))

(defn- subject-failure [kind reason]
  {:status :subject-failure :kind kind :error (result/error kind reason)})

(defn- within [config key high default]
  (let [n (get config key)]
    (if (and n (<= 1 n high)) n default)))

;; A key with hyphens also finds one with underscores, so every spelling that the signatures admit is read.
(defn- settings [config check-result?]
  (let [max-turns (within config :max-turns 128 4)
        threshold (:consolidate-at-turns-remaining config)]
    (when (and threshold (not (<= 1 threshold max-turns)))
      (host-failure :invalid-agent-config :invalid-consolidation-threshold))
    {:model (get config "model")
     :mission (or (get config "mission") "default")
     :max-turns max-turns
     :threshold threshold
     :max-program (within config :max-program-chars 1000000 64000)
     :max-transcript (within config :max-transcript-chars 1000000 262144)
     :max-observation (within config :max-observation-chars 65536 2048)
     :check-result? check-result?}))

(defn- prompt-state [state]
  (if (map? state) state (host-failure :invalid-prompt :invalid-state)))

(defn- ask [settings state messages]
  (let [system (agent.prompt/render state)
        request (cond-> {"system" system "messages" messages "tools" [(agent.native/tool-schema)]}
                  (:model settings) (assoc "model" (:model settings)))]
    (when-not (and (string? system) (not (blank? system)))
      (host-failure :invalid-prompt :invalid-render))
    (when (> (count (json/generate-string request)) (:max-transcript settings))
      (host-failure :transcript-limit :request-too-large))
    (let [response (llm/request request)]
      (assoc (agent.native/normalize response (:max-program settings)) :content (get response "content")))))

;; A verdict on a turn has :end, how the agent ends if it ends here. If it may go on, it
;; also has :feedback for the model and :type for the prompt.

(defn- judge-return [settings value]
  (let [validation (when (:check-result? settings) (kernel/validate-result value))]
    (if (false? (:valid? validation))
      {:end (subject-failure :result-contract :invalid-result)
       :type :result-contract
       :feedback (agent.feedback/result-contract validation)}
      {:end {:status :returned :value value}})))

(defn- judge-fail [outcome]
  (cond-> {:end (subject-failure :model-program-failed (:value outcome))}
    (and (:capability_failure? outcome) (:retryable? outcome) (= "error" (:status (:value outcome))))
    (assoc :type :capability-error :feedback (agent.feedback/capability-error outcome))))

(defn- judge [settings outcome closing?]
  (let [verdict (:outcome outcome)]
    (cond
      (nil? verdict)
      (host-failure :evaluation-unavailable (:reason outcome))

      (:terminal_provider_failure? outcome)
      {:end (subject-failure :model-program-failed (if (= :failed verdict) (:value outcome) :terminal-provider-failure))}

      (= :returned verdict)
      (judge-return settings (:value outcome))

      (= :failed verdict)
      (judge-fail outcome)

      (= :continued verdict)
      {:end (subject-failure :turn-limit :intermediate-result)
       :type :evaluation-success
       :feedback (agent.feedback/success outcome (:max-observation settings))}

      (#{:busy :limit_exceeded} verdict)
      (host-failure :evaluation-unavailable (:reason outcome))

      (false? (:retryable? outcome))
      (cond-> {:end (subject-failure :non-retryable-evaluation (or (:kind outcome) verdict))}
        (not closing?) (assoc :type :non-retryable :feedback (agent.feedback/non-retryable outcome)))

      :else
      {:end (subject-failure :turn-limit :evaluation-error)
       :type :evaluation-error
       :feedback (agent.feedback/evaluation-error outcome)})))

(defn- act [settings action closing?]
  (case (:kind action)
    :provider-error (host-failure :llm-provider-error (:error action))
    :protocol-error {:end (subject-failure :turn-limit (if (:ended-early? action) (:reason action) :protocol-error))
                     :type :protocol-error
                     :feedback (agent.feedback/protocol-error action)}
    ;; One character more than is shown tells the feedback that it is cutting.
    :tool-call (judge settings
                      (kernel/observe-source (:mission settings) (:program action) (inc (:max-observation settings)))
                      closing?)
    (host-failure :unknown-action (:kind action))))

;; A call is always followed by its result. A reply with no usable call is left out altogether.
(defn- answer [messages action text]
  (if (= :tool-call (:kind action))
    (conj messages
          {"role" "assistant" "content" (:content action) "tool_calls" [(:public-tool-call action)]}
          {"role" "tool" "tool_call_id" (:tool-call-id action) "content" text})
    (conj messages {"role" "user" "content" text})))

(defn- with-budget [text settings left]
  (str text "\n\n" (agent.feedback/turn-budget left (:threshold settings))))

;; Only a debug record keeps these notes.
(defn- note-decision [again? type end]
  (cond
    (not again?) (tool/kernel-note {:kind :stop :reason (or (:kind end) (:status end))})
    (= :protocol-error type) (tool/kernel-note {:kind :retry :reason type})
    (not= :evaluation-success type) (tool/kernel-note {:kind :correction :reason type})))

(defn- converse [task config check-result?]
  (let [settings (settings config check-result?)
        max-turns (:max-turns settings)]
    (loop [turn 0
           state (prompt-state (agent.prompt/initial-state config))
           messages [{"role" "user" "content" (with-budget task settings max-turns)}]
           closing? false]
      (tool/kernel-note {:turn turn})
      (let [action (ask settings state messages)
            _ (workflow.event/annotate "agent-action" {:turn turn :kind (:kind action)})
            {:keys [end type feedback]} (act settings action closing?)
            left (- max-turns turn 1)
            again? (and feedback (agent.retry/retry? turn max-turns))]
        (note-decision again? type end)
        (if again?
          (recur (inc turn)
                 (prompt-state (agent.prompt/transition state {:type type :turn turn :turns-remaining left}))
                 (answer messages action (with-budget feedback settings left))
                 (or closing? (= :non-retryable type)))
          end)))))

(defn- value-of [outcome]
  (if (= :returned (:status outcome)) (:value outcome) (fail (:error outcome))))

(defn run-outcome
  "Runs an agent. Returns {:status :returned :value v}, or {:status :subject-failure :kind k :error e}."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?}) -> :any"}
  [task config]
  (converse task config false))

(defn run-value
  "Runs an agent. Returns the value that it returned, or fails."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?}) -> :any"}
  [task config]
  (value-of (converse task config false)))

(defn run-result-value
  "Like run-value, but has the model correct a value that breaks the result contract."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?}) -> :any"}
  [task config]
  (value-of (converse task config true)))

(defn run
  "Runs an agent, and ends the workflow with {:ok true :value v}, or with v if result_envelope is false."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?, result_envelope :bool?}) -> :any"}
  [task config]
  (let [value (value-of (converse task config false))]
    (return (if (false? (:result-envelope config)) value (result/ok value)))))
