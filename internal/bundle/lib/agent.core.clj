(ns agent.core "An agent: asks a model for a program, runs it in a mission, and reports back until it returns.")

(defn- host-failure [kind reason]
  (fail (result/error kind reason)))

(defn- subject-failure [kind reason]
  {:status :subject-failure :kind kind :error (result/error kind reason)})

(defn- within [config key high default]
  (let [n (get config key)]
    (if (and n (<= 1 n high)) n default)))

;; A plain agent is one phase.
(defn- one-phase [config]
  [{:mission (or (get config "mission") "default") :max-turns (within config :max-turns 128 4)}])

(defn- text? [x]
  (and (string? x) (not (blank? x))))

(defn- phase? [phase last?]
  (and (map? phase)
       (text? (:mission phase))
       (pos-int? (:max-turns phase))
       (<= (:max-turns phase) 128)
       (or (nil? (:instruction phase)) (text? (:instruction phase)))
       (or (nil? (:terminal-only phase)) (false? (:terminal-only phase)) (and last? (true? (:terminal-only phase))))))

(defn- many-phases [config]
  (let [phases (:phases config)]
    (if (and (sequential? phases)
             (<= 1 (count phases) 8)
             (every? #(phase? % false) (butlast phases))
             (phase? (last phases) true)
             (<= (sum-by :max-turns phases) 128))
      (mapv (fn [index phase]
              {:index index
               :mission (:mission phase)
               :max-turns (:max-turns phase)
               :instruction (:instruction phase)
               :terminal-only? (:terminal-only phase)
               :early? (< (inc index) (count phases))})
            (range (count phases))
            phases)
      (host-failure :invalid-agent-config :invalid-phases))))

;; A key with hyphens also finds one with underscores, so every spelling that the signatures admit is read.
(defn- settings [config phases options]
  (let [max-turns (sum-by :max-turns phases)
        threshold (:consolidate-at-turns-remaining config)]
    (when (and threshold (not (<= 1 threshold max-turns)))
      (host-failure :invalid-agent-config :invalid-consolidation-threshold))
    {:model (get config "model")
     :threshold threshold
     :max-program (within config :max-program-chars 1000000 64000)
     :max-transcript (within config :max-transcript-chars 1000000 262144)
     :max-observation (within config :max-observation-chars 65536 2048)
     :check-result? (:check-result? options)
     :result-schema (when (or (:check-result? options) (:ends-run? options)) (tool/kernel-result-schema {}))
     :provider-failure? (:provider-failure? options)}))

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

;; A returned value is not kept as *1, which agent.feedback/success would promise.
(defn- phase-result [outcome max-chars]
  (str "The program returned, which ends this phase. Its definitions are kept.\n"
       (replace-first (agent.feedback/success outcome max-chars) #"^.*\n(?=<untrusted_output>)" "")))

(defn- judge [settings outcome closing?]
  (let [verdict (:outcome outcome)]
    (cond
      (nil? verdict)
      (host-failure :evaluation-unavailable (:reason outcome))

      (:terminal_provider_failure? outcome)
      {:end (subject-failure :model-program-failed (if (= :failed verdict) (:value outcome) :terminal-provider-failure))}

      (and (= :returned verdict) (:early? settings))
      {:end {:status :returned}
       :type :evaluation-success
       :feedback (phase-result outcome (:max-observation settings))}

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

(defn- provider-failure [settings error]
  (if (and (:provider-failure? settings)
           (or (#{:provider_error :timeout} (:kind error))
               (#{:capability_quota :model_alias_required :unknown_model_alias :invalid_model_alias} (:reason error))))
    (let [model (or (:model settings) (:value (tool/kernel-default-model {})))]
      {:end (cond-> {:status :provider-failure :error error} model (assoc :model model))})
    (host-failure :llm-provider-error error)))

;; This calls only what every release of the other libraries has, so that an override of one still links.
(defn- refuse-unless-terminal [settings program]
  (let [answer (tool/kernel-check-source {:mission (:mission settings) :source program :require :terminal})
        check (:value answer)]
    (case (:outcome check)
      :valid nil
      :invalid (when (= :terminal_source_required (:kind (:diagnostic check)))
                 {:end (subject-failure :turn-limit :terminal-source-required)
                  :type :terminal-source-required
                  :feedback (agent.feedback/evaluation-error (merge check (:diagnostic check)))})
      ;; Its evaluation is refused too, and says so.
      (when-not (= :subordinate_source_bytes (:reason check))
        (host-failure :evaluation-unavailable (:reason (or check answer)))))))

(defn- act [settings action closing?]
  (case (:kind action)
    :provider-error (provider-failure settings (:error action))
    :protocol-error {:end (subject-failure :turn-limit (if (:ended-early? action) (:reason action) :protocol-error))
                     :type :protocol-error
                     :feedback (agent.feedback/protocol-error action)}
    ;; One character more than is shown tells the feedback that it is cutting.
    :tool-call (or (when (:terminal-only? settings) (refuse-unless-terminal settings (:program action)))
                   (judge settings
                          (kernel/observe-source (:mission settings) (:program action) (inc (:max-observation settings)))
                          closing?))
    (host-failure :unknown-action (:kind action))))

;; A call is always followed by its result. A reply with no usable call is left out altogether.
(defn- answer [messages action text]
  (if (= :tool-call (:kind action))
    (conj messages
          {"role" "assistant" "content" (:content action) "tool_calls" [(:public-tool-call action)]}
          {"role" "tool" "tool_call_id" (:tool-call-id action) "content" text})
    (conj messages {"role" "user" "content" text})))

(defn- phase-budget [left]
  (str "Turns left in this phase: " left ". It ends then, or when a program calls return, and another follows."))

(defn- phase-start [mission terminal-only?]
  (str "A new phase begins, in the mission " mission ". The system text now has its API."
       (when terminal-only? " Every program must be a single return or fail form.")))

(defn- paragraphs [& parts]
  (join "\n\n" (remove nil? parts)))

(defn- with-budget [text settings left]
  (paragraphs text (if (:early? settings) (phase-budget left) (agent.feedback/turn-budget left (:threshold settings)))))

(defn- opening [text settings]
  {"role" "user" "content" (with-budget (paragraphs text (:instruction settings)) settings (:max-turns settings))})

;; Only a debug record keeps these notes.
(defn- note-decision [again? type end]
  (cond
    (not again?) (tool/kernel-note {:kind :stop :reason (or (:kind end) (:status end))})
    (= :protocol-error type) (tool/kernel-note {:kind :retry :reason type})
    (not= :evaluation-success type) (tool/kernel-note {:kind :correction :reason type})))

(defn- annotate [settings turn phase-turn action]
  (workflow.event/annotate "agent-action"
                           (cond-> {:turn turn :kind (:kind action)}
                             (:index settings) (assoc :phase (:index settings) :phase_turn phase-turn :mission (:mission settings)))))

;; It gives the agent's :end, or else the :messages and the :turn with which the next phase starts.
(defn- run-phase [settings config first-turn messages]
  (let [max-turns (:max-turns settings)
        config (cond-> config
                 (:index settings) (assoc "mission" (:mission settings) "max_turns" max-turns)
                 (and (:result-schema settings) (not (:early? settings))) (assoc "result_schema" (:result-schema settings)))]
    (loop [turn 0
           state (prompt-state (agent.prompt/initial-state config))
           messages messages
           closing? false]
      (tool/kernel-note {:turn (+ first-turn turn)})
      (let [action (ask settings state messages)
            _ (annotate settings (+ first-turn turn) turn action)
            {:keys [end type feedback]} (act settings action closing?)
            left (- max-turns turn 1)
            again? (and feedback (not= :returned (:status end)) (agent.retry/retry? turn max-turns))
            ;; After a failure that may have written, only a return goes on to another phase.
            onward? (and (:early? settings) feedback (not again?)
                         (or (= :returned (:status end)) (and (= :turn-limit (:kind end)) (not closing?))))]
        (note-decision (or again? onward?) type end)
        (cond
          again? (recur (inc turn)
                        (prompt-state (agent.prompt/transition state {:type type :turn turn :turns-remaining left}))
                        (answer messages action (with-budget feedback settings left))
                        (or closing? (= :non-retryable type)))
          onward? {:turn (+ first-turn turn 1) :messages (answer messages action feedback)}
          :else {:end end})))))

(defn- converse [task config phases options]
  (let [shared (settings config phases options)]
    (loop [[phase & later] phases, turn 0, messages []]
      (let [settings (merge shared phase)
            text (if (zero? turn) task (phase-start (:mission phase) (:terminal-only? phase)))
            {:keys [end turn messages]} (run-phase settings config turn (conj messages (opening text settings)))]
        (or end (recur later turn messages))))))

(defn- value-of [outcome]
  (if (= :returned (:status outcome)) (:value outcome) (fail (:error outcome))))

(defn run-outcome
  "Runs an agent. Returns {:status :returned :value v}, or {:status :subject-failure :kind k :error e}.
  With return_provider_failure, a model that fails gives {:status :provider-failure :error envelope :model alias}."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?, return_provider_failure :bool?}) -> :any"}
  [task config]
  (converse task config (one-phase config) {:provider-failure? (:return-provider-failure config)}))

(defn run-value
  "Runs an agent. Returns the value that it returned, or fails."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?}) -> :any"}
  [task config]
  (value-of (converse task config (one-phase config) {})))

(defn run-result-value
  "Like run-value, but has the model correct a value that breaks the result contract."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?}) -> :any"}
  [task config]
  (value-of (converse task config (one-phase config) {:check-result? true})))

(defn run-phased-result-value
  "Like run-result-value, in 1 to 8 phases of one conversation. Each is {mission max_turns instruction terminal_only}."
  {:signature "(task :string, config {model :string?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?}) -> :any"}
  [task config]
  (value-of (converse task config (many-phases config) {:check-result? true})))

(defn run
  "Runs an agent, and ends the workflow with {:ok true :value v}, or with v if result_envelope is false."
  {:signature "(task :string, config {model :string?, mission :string?, max_turns :int?, max_program_chars :int?, max_transcript_chars :int?, max_observation_chars :int?, consolidate_at_turns_remaining :int?, result_envelope :bool?}) -> :any"}
  [task config]
  (let [bare? (false? (:result-envelope config))
        value (value-of (converse task config (one-phase config) {:ends-run? bare?}))]
    (return (if bare? value (result/ok value)))))
