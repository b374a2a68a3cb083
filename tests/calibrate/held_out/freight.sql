-- Sizes written as literals, 32-bit and composite keys, Nullable columns and arrays.
-- measure:
CREATE TABLE shipments (shipment UInt32, carrier UInt16, weight Nullable(Float32), address String, labels Array(String)) ENGINE = MergeTree ORDER BY shipment;
CREATE TABLE scans (shipment UInt32, leg UInt8, hub UInt16, at DateTime) ENGINE = MergeTree ORDER BY at;
CREATE TABLE legs (shipment UInt32, leg UInt8, km UInt32) ENGINE = MergeTree ORDER BY (shipment, leg);

INSERT INTO shipments SELECT number * 5, intHash64(number) % 60, if(number % 10 = 0, NULL, number % 700 / 10), concat(toString(number % 211), ' Long Harbour Road, ', hex(intHash32(number))), arrayMap(i -> concat('l', toString(i)), range(number % 4)) FROM numbers(2500000);
INSERT INTO scans SELECT intHash64(number) % 2500000 * 5, intHash64(number + 1) % 2, intHash64(number + 2) % 900, toDateTime('2026-01-01 00:00:00') + intDiv(number, 3) FROM numbers(7000000);
INSERT INTO legs SELECT intDiv(number, 2) * 5, number % 2, intHash64(number) % 2000 FROM numbers(5000000);

-- name: addresses__hash
SELECT max(s.address), sum(s.weight), max(c.hub) FROM scans AS c JOIN shipments AS s ON c.shipment = s.shipment;
-- name: addresses__with_labels
SELECT max(s.address), max(s.labels), max(c.hub) FROM scans AS c LEFT JOIN shipments AS s ON c.shipment = s.shipment;
-- name: addresses__right
SELECT max(s.address), sum(s.weight), max(c.hub) FROM shipments AS s RIGHT JOIN scans AS c ON c.shipment = s.shipment;
-- name: addresses__sorting
SELECT max(s.address), sum(s.weight), max(c.hub) FROM scans AS c JOIN shipments AS s ON c.shipment = s.shipment SETTINGS join_algorithm = 'full_sorting_merge';
-- name: addresses__grace
SELECT max(s.address), sum(s.weight), max(c.hub) FROM scans AS c JOIN shipments AS s ON c.shipment = s.shipment SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 4;
-- name: distance__hash
SELECT sum(l.km) FROM scans AS c JOIN legs AS l ON c.shipment = l.shipment AND c.leg = l.leg;
-- name: distance__parallel
SELECT sum(l.km) FROM scans AS c JOIN legs AS l ON c.shipment = l.shipment AND c.leg = l.leg SETTINGS join_algorithm = 'parallel_hash';
-- name: distance__sorting
SELECT sum(l.km) FROM scans AS c JOIN legs AS l ON c.shipment = l.shipment AND c.leg = l.leg SETTINGS join_algorithm = 'full_sorting_merge';
-- name: carrier__join
SELECT count() FROM scans AS c JOIN shipments AS s ON c.shipment = s.shipment WHERE s.carrier = 7;
-- name: carrier__left
SELECT countIf(s.carrier = 7) FROM scans AS c ANY LEFT JOIN shipments AS s ON c.shipment = s.shipment;
-- name: carrier__in
SELECT count() FROM scans WHERE shipment IN (SELECT shipment FROM shipments WHERE carrier = 7);
-- name: latest__arg_max
SELECT max(hub) FROM (SELECT argMax(hub, at) AS hub FROM scans GROUP BY shipment);
-- name: latest__list
SELECT max(hubs[-1]) FROM (SELECT groupArray(hub) AS hubs FROM scans GROUP BY shipment);
-- name: latest__by_hub
SELECT max(n) FROM (SELECT max(at) AS n FROM scans GROUP BY hub);
