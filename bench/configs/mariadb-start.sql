CREATE USER sbtest;
GRANT ALL ON sbtest.* TO sbtest;
-- Brings the rows into the buffer pool before the first connection.
SELECT SUM(LENGTH(c)) FROM sbtest.sbtest1;
