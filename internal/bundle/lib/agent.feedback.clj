(ns agent.feedback "What a model is told after each turn.")

(defn- lines [& parts]
  (join "\n" (remove nil? parts)))

(defn- cut [text max-chars]
  (if (> (count text) max-chars)
    (str (subs text 0 max-chars) "... [cut]")
    text))

;; The text is a program's, and may have come from a tool. With every closing tag
;; of this kind defused, it cannot pass itself off as ours.
(defn- untrusted [text]
  (str "<untrusted_output>\n"
       (replace text #"(?i)<(?=\s*+/\s*+untrusted)" "&lt;")
       "\n</untrusted_output>"))

(defn- printed-lines [outcome]
  (when (seq (:prints outcome))
    (str "printed:\n" (join "\n" (:prints outcome)))))

(defn turn-budget
  "Says how many turns are left, and urges an end at or under threshold, which may be nil."
  [left threshold]
  (cond
    (<= left 1) "This is your last turn: the program must end with return or fail."
    (and threshold (<= left threshold)) (str left " turns are left. Stop exploring, and work toward return with what you have.")
    :else (str left " turns are left.")))

(defn success
  "Shows the value and the prints of a program that went on, in about max-chars characters."
  [outcome max-chars]
  (let [value (or (:printed outcome) (pr-str (:value outcome)))
        prints (printed-lines outcome)
        ;; Each may use what the other leaves, so that neither crowds the other out.
        room (max (quot max-chars 2) (- max-chars (count prints)))]
    (lines "The program ran. Its definitions are kept, and its whole value is *1."
           (untrusted (lines (str "value: " (cut value room))
                             (some-> prints (cut (- max-chars (min room (count value))))))))))

(defn protocol-error
  "Says what was wrong with a reply that held no usable program."
  [action]
  (str "Nothing ran (" (name (:reason action)) "). "
       (case (:reason action)
         :program-too-large "Send a shorter program."
         :length "The reply reached its token limit. Think less, and send a shorter program."
         (:refusal :content_filter) "The reply was refused or filtered. If the task cannot be done, send a program that calls fail."
         "Reply with exactly one call of run_ptc_lisp, whose only argument is the string program.")))

(defn terminal-source-required
  "Asks for a single return or fail form, given what kernel/check-terminal-source said of the last program."
  [check]
  (lines "Nothing ran. In this phase, the whole program must be one (return value) or (fail value) form."
         (some-> (:message (:diagnostic check)) (cut 2048) untrusted)))

(defn- explain [{:keys [message excerpt hint]}]
  (lines (cut message 2048)
         (some-> excerpt trimr)
         (when hint (str "hint: " (cut hint 1024)))))

(defn- problem [outcome]
  (let [{:keys [details findings]} outcome]
    (lines (str "The program stopped: " (join " " (map name (distinct (keep outcome [:outcome :kind :reason])))) ".")
           (case (:outcome outcome)
             :memory_exceeded "Its definitions are too large to keep: define less."
             :history_exceeded "Its value is too large to keep: end with a summary."
             :result_exceeded "It, or its value, is too large."
             nil)
           (when findings "It was checked first, and none of it ran.")
           (when (:message details)
             (untrusted (lines (cut (join "\n" (map explain (or findings [details]))) 16384)
                               (some-> (printed-lines outcome) (cut 1024))))))))

(defn evaluation-error
  "Shows an error with its place and hint, and asks for a corrected program. It also takes a check that refused one."
  [outcome]
  (if (:diagnostic outcome)
    (terminal-source-required outcome)
    (lines (problem outcome)
           "None of its definitions were kept. Send a corrected program.")))

(defn capability-error
  "Names the failed tool call that a program gave up on. It leaves out the provider's own words."
  [outcome]
  (let [{:keys [kind reason details]} (:value outcome)]
    (lines (str "A tool call failed: " kind " " reason ".")
           (when (vector? details)
             (str "Its arguments broke the tool's schema: " (json/generate-string details)))
           "The program wrote nothing, and none of its definitions were kept. Correct the call or find another way.")))

(defn non-retryable
  "Tells the model not to repeat a program that failed after it may have changed something."
  [outcome]
  (lines (problem outcome)
         "It may already have changed something, so do not repeat it. Finish now, with return or fail."))

(defn result-contract
  "Says how a returned value broke the result contract, without quoting it."
  [validation]
  (lines "The returned value does not fit the result contract:"
         (cut (pr-str (:details validation)) 32768)
         "Your definitions are kept. Return a corrected value."))
