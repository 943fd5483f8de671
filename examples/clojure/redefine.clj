;; A worker calls `price` without pause, so the VM compiles it and inlines it. Each `defn` then makes a new class, and
;; the worker's very next call must go there.
(defn price [amount] (* amount 2))

(defn work-until [wanted hot]
  (loop [calls 0]
    (when (= calls 500000) (deliver hot true))
    (let [result (price 10)]
      (if (= result wanted) result (recur (inc calls))))))

(doseq [factor [3 5]]
  (let [hot (promise)
        worker (future (work-until (* 10 factor) hot))]
    @hot
    (println "hot at" (price 10))
    (eval `(defn ~'price [amount#] (* amount# ~factor)))
    (println "the worker now sees" @worker)))

(shutdown-agents)
