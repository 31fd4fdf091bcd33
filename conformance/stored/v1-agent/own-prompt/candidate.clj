(ns agent.prompt "Our own prompt." {:visibility :discoverable})

(defn initial-state [config] {})
(defn render [state] "Write PTC-Lisp.")
(defn transition [state event] state)
