-- Sensor readings: a bulk load, an index and aggregates.
CREATE TABLE reading(id INT PRIMARY KEY, sensor INT, taken TIMESTAMP, level DOUBLE);
INSERT INTO reading
  SELECT X, MOD(X, 50), DATEADD(MINUTE, X, TIMESTAMP '2020-01-01 00:00:00'), MOD(X * 31, 1000) / 8.0
  FROM SYSTEM_RANGE(1, 30000);
CREATE INDEX by_sensor ON reading(sensor);
SELECT sensor, COUNT(*), MIN(level), MAX(taken) FROM reading WHERE sensor < 5 GROUP BY sensor ORDER BY sensor;
DELETE FROM reading WHERE level < 10;
SELECT 'total', COUNT(*), SUM(level) FROM reading;
