-- Small tables and few groups, where a row costs least; then states of every size, and tables with overlapping parts.
-- measure: tickets=10000000
SET param_tickets = 100000;

CREATE TABLE tickets (venue UInt64, kind LowCardinality(String), sold Date, buyer UInt64, seat String, price UInt32, extras Array(UInt16)) ENGINE = MergeTree ORDER BY (venue, sold);
CREATE TABLE venues (venue UInt64, name String, seats UInt32) ENGINE = MergeTree ORDER BY venue;
CREATE TABLE staff (buyer UInt64, discount UInt8) ENGINE = MergeTree ORDER BY buyer;

INSERT INTO tickets SELECT intHash64(number) % intDiv({tickets:UInt64}, 20) * 53, concat('kind', toString(intHash64(number + 1) % 9)), toDate('2026-01-01') + intHash64(number + 2) % 50, intHash64(number + 3) % intDiv({tickets:UInt64}, 4) * 17, concat('R', toString(intHash64(number + 4) % 800)), intHash64(number + 5) % 200, range(toUInt16(number % 6)) FROM numbers({tickets:UInt64});
INSERT INTO venues SELECT number * 53, concat('The hall on street ', toString(number)), number % 4000 FROM numbers(intDiv({tickets:UInt64}, 20));
INSERT INTO staff SELECT number * 1700, number FROM numbers(20);
CREATE DICTIONARY names (venue UInt64, name String) PRIMARY KEY venue SOURCE(CLICKHOUSE(DB 'main' TABLE 'venues')) LAYOUT(HASHED()) LIFETIME(0);
SELECT dictGet('names', 'name', toUInt64(0));

-- name: staff__join
SELECT max(t.seat), max(t.extras) FROM tickets AS t JOIN staff AS s ON t.buyer = s.buyer;
-- name: staff__in
SELECT max(seat), max(extras) FROM tickets WHERE buyer IN (SELECT buyer FROM staff);
-- name: staff__on_the_left
SELECT max(t.seat), max(t.extras) FROM staff AS s JOIN tickets AS t ON t.buyer = s.buyer WHERE s.discount % 2 = 0;
-- name: halls__hash
SELECT max(v.name), sum(t.price) FROM tickets AS t JOIN venues AS v ON t.venue = v.venue;
-- name: halls__swapped
SELECT max(v.name), sum(t.price), max(t.buyer) FROM venues AS v JOIN tickets AS t ON t.venue = v.venue;
-- name: halls__in_order
SELECT max(v.name), sum(t.price) FROM tickets AS t JOIN venues AS v ON t.venue = v.venue SETTINGS join_algorithm = 'full_sorting_merge';
-- name: halls__dict_get
SELECT max(dictGet('names', 'name', venue)), sum(price) FROM tickets;
-- name: halls__direct
SELECT max(v.name), sum(t.price) FROM tickets AS t JOIN names AS v ON t.venue = v.venue SETTINGS join_algorithm = 'direct';
-- name: few__one_key
SELECT kind, avg(price) FROM tickets GROUP BY kind;
-- name: few__two_keys
SELECT kind, sold, avg(price) FROM tickets GROUP BY kind, sold;
-- name: few__two_strings
SELECT seat, kind, count(), avg(price) FROM tickets GROUP BY seat, kind FORMAT Null;
-- name: few__short_string
SELECT seat, count(), avg(price) FROM tickets GROUP BY seat;
-- name: few__small_sets
SELECT kind, uniqExact(seat) FROM tickets GROUP BY kind;
-- name: few__lists
SELECT sold, price, length(groupArray(seat)) FROM tickets GROUP BY sold, price FORMAT Null;
-- name: many__sum
SELECT venue, sum(price) FROM tickets GROUP BY venue FORMAT Null;
-- name: many__sets
SELECT venue, uniqExact(buyer) FROM tickets GROUP BY venue FORMAT Null;
-- name: many__lists
SELECT buyer, groupArray(price) FROM tickets GROUP BY buyer FORMAT Null;
-- name: many__one_set
SELECT uniqExact(buyer) FROM tickets;
-- name: many__distinct
SELECT count() FROM (SELECT DISTINCT buyer FROM tickets);
