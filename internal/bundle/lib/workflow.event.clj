(ns workflow.event "Adds events to the trace.")

(defn annotate
  "Records \"progress\" with {:stage s}, or \"agent-action\" with {:turn n :kind k}, and perhaps :phase, :phase_turn and :mission. Returns an envelope."
  [type data]
  (tool/workflow-annotate {:type type :data data}))
