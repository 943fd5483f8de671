;; A ledger: protocols, records, multimethods, macros, transducers, refs and EDN.
(require '[clojure.edn :as edn] '[clojure.pprint :refer [print-table]] '[clojure.set :as sets])

(defprotocol Valued (value [this]))
(defrecord Entry [account kind cents] Valued (value [_] (/ cents 100)))

(defmulti signed :kind)
(defmethod signed :credit [entry] (value entry))
(defmethod signed :debit [entry] (- (value entry)))

(defmacro booking [ledger account amount]
  `(dosync (alter ~ledger update ~account (fnil + 0) ~amount)))

(def entries
  (into []
        (comp (map #(pr-str {:account (keyword (str "account-" (mod % 6)))
                             :kind (if (zero? (mod % 5)) :debit :credit)
                             :cents (mod (* % 7919) 10000)}))
              (map edn/read-string)
              (map map->Entry))
        (range 4000)))

(let [ledger (ref (sorted-map))]
  (doseq [{:keys [account] :as entry} entries] (booking ledger account (signed entry)))
  (print-table (for [[account balance] @ledger] {:account account :balance (double balance)}))
  (println "total" (reduce + (vals @ledger)) (count (sets/index (set entries) [:account :kind]))))
