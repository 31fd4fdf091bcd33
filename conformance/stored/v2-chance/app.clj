(ns app (:import [java.time Instant]))

(defn run [_]
  (tool/kernel-eval {:mission "default" :kind :source :source "(Thread/sleep 1) (Thread/sleep 60000)"})
  {:total 10.10M :id (random-uuid) :order (shuffle (range 8)) :die (.nextInt (java.util.Random.) 6) :at (Instant/now)})
