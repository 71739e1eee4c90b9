-- Inserts, indexes, joins, groups, sorts, updates and deletes.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER, note TEXT);
INSERT INTO customer
  SELECT value, printf('customer %x', value * 2654435761 % 1000003), value % 37
  FROM generate_series(1, 10000);
INSERT INTO sale
  SELECT value, 1 + value * 48271 % 2147483647 % 10000, value * 16807 % 99991,
    printf('item %d of lot %d', value * 69621 % 5003, value % 101)
  FROM generate_series(1, 100000);
CREATE INDEX sale_by_customer ON sale(customer);
SELECT region, count(*), sum(cents) FROM sale JOIN customer ON customer.id = customer GROUP BY 1;
SELECT note, max(cents) FROM sale WHERE note LIKE '%7 of lot%' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 50;
SELECT name, (SELECT sum(cents) FROM sale WHERE customer = customer.id) AS total
  FROM customer ORDER BY total DESC, name LIMIT 50;
UPDATE sale SET cents = cents * 11 / 10 WHERE customer % 3 = 0;
DELETE FROM sale WHERE cents < 20000;
SELECT count(*), avg(cents), count(DISTINCT note) FROM sale;
PRAGMA integrity_check;
