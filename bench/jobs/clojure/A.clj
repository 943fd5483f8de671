;; Number theory: lazy sequences, loops and sorted maps.
(require '[clojure.string :as string])

(defn prime? [n]
  (and (> n 1) (not-any? #(zero? (rem n %)) (take-while #(<= (* % %) n) (iterate inc 2)))))

(defn collatz-length [n]
  (loop [n n, steps 1]
    (cond (= n 1) steps
          (even? n) (recur (quot n 2) (inc steps))
          :else (recur (inc (* 3 n)) (inc steps)))))

(let [primes (filter prime? (range 10000))
      gaps (into (sorted-map) (frequencies (map - (rest primes) primes)))]
  (println (string/join ", " (for [[gap times] (take 5 gaps)] (str gap ":" times))))
  (println "total" (reduce + (map collatz-length primes))))
