-- A shop: constraints, joins, updates, subqueries, text matching and window functions.
CREATE TABLE customer(id INT PRIMARY KEY, name VARCHAR(40) UNIQUE, city VARCHAR(20));
CREATE TABLE purchase(id BIGINT PRIMARY KEY, customer INT REFERENCES customer, amount DECIMAL(10, 2) CHECK amount >= 0);
INSERT INTO customer SELECT X, 'customer ' || LPAD(X, 5, '0'), 'city ' || MOD(X * X, 17) FROM SYSTEM_RANGE(1, 3000);
INSERT INTO purchase SELECT X, MOD(X * 7, 3000) + 1, MOD(X * 7919, 50000) / 100.0 FROM SYSTEM_RANGE(1, 40000);
UPDATE purchase SET amount = amount * 0.9 WHERE customer IN (SELECT id FROM customer WHERE name LIKE '%7');
SELECT city, COUNT(DISTINCT c.id), SUM(amount) FROM customer c JOIN purchase p ON p.customer = c.id
  GROUP BY city HAVING COUNT(*) > 100 ORDER BY city;
SELECT * FROM (SELECT customer, RANK() OVER (ORDER BY SUM(amount) DESC, customer) place FROM purchase GROUP BY customer)
  WHERE place <= 5 ORDER BY place;
SELECT 'total', COUNT(*) FROM customer c WHERE EXISTS (SELECT 1 FROM purchase WHERE customer = c.id AND amount > 490);
