(defun words (round)
  (let ((counts (make-hash-table :test #'equal)))
    (dotimes (i 2000)
      (incf (gethash (format nil "w~d" (mod (+ (* i 7919) round) 613)) counts 0)))
    (loop for word being the hash-keys of counts using (hash-value count) sum (* (length word) count))))

(defun derive (form)
  (cond ((eq form 'x) 1)
        ((atom form) 0)
        ((eq (first form) '+) (cons '+ (mapcar #'derive (rest form))))
        (t (destructuring-bind (a b) (rest form) `(+ (* ,(derive a) ,b) (* ,a ,(derive b)))))))

(defun value (form x)
  (etypecase form
    (symbol x)
    (number form)
    (cons (reduce (first form) (mapcar (lambda (part) (value part x)) (rest form))))))

(defun slopes (round)
  (let ((form `(* (+ x ,round) (* (* x x) (* (+ x 1/3) (* x x))))))
    (dotimes (i 4) (setf form (derive form)))
    (loop for x below 4 sum (floor (value form x)))))

(defun main (which rounds)
  (format t "total ~d~%" (loop for round below rounds sum (if (eq which :a) (words round) (slopes round)))))
