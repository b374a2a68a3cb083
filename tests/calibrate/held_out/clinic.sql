-- A size and a fan-out, long string keys, a fixed dimension and a dictionary.
-- measure: patients=700000 visits=8
SET param_patients = 10000;
SET param_visits = 4;

CREATE TABLE patients (patient UInt64, card String, born Date, notes String) ENGINE = MergeTree ORDER BY patient;
CREATE TABLE visits (visit UInt64, patient UInt64, card String, code UInt32, cost Decimal(12, 2)) ENGINE = MergeTree ORDER BY visit;
CREATE TABLE codes (code UInt32, chapter String) ENGINE = MergeTree ORDER BY code;

INSERT INTO patients SELECT intHash64(number), hex(MD5(toString(number))), toDate('1970-01-01') + intHash64(number + 1) % 19000, repeat('n', intHash64(number + 2) % 200) FROM numbers({patients:UInt64});
INSERT INTO visits SELECT number, intHash64(number % {patients:UInt64}), hex(MD5(toString(number % {patients:UInt64}))), intHash64(number) % 12000 * 7, toDecimal64(intHash64(number + 1) % 5000, 2) FROM numbers({patients:UInt64} * {visits:UInt64});
INSERT INTO codes SELECT number * 7, concat('chapter ', toString(number % 22)) FROM numbers(12000);
CREATE DICTIONARY births (patient UInt64, born Date) PRIMARY KEY patient SOURCE(CLICKHOUSE(DB 'main' TABLE 'patients')) LAYOUT(HASHED()) LIFETIME(0);
SELECT dictGet('births', 'born', toUInt64(1));

-- name: ages__hash
SELECT toYear(p.born) AS y, sum(v.cost) FROM visits AS v JOIN patients AS p ON v.patient = p.patient GROUP BY y;
-- name: ages__visits_on_the_right
SELECT toYear(p.born) AS y, sum(v.cost) FROM patients AS p JOIN visits AS v ON v.patient = p.patient GROUP BY y;
-- name: ages__by_card
SELECT toYear(p.born) AS y, sum(v.cost) FROM visits AS v JOIN patients AS p ON v.card = p.card GROUP BY y;
-- name: ages__by_card_sorting
SELECT toYear(p.born) AS y, sum(v.cost) FROM visits AS v JOIN patients AS p ON v.card = p.card GROUP BY y SETTINGS join_algorithm = 'full_sorting_merge';
-- name: ages__partial
SELECT toYear(p.born) AS y, sum(v.cost) FROM visits AS v JOIN patients AS p ON v.patient = p.patient GROUP BY y SETTINGS join_algorithm = 'partial_merge';
-- name: ages__dict_get
SELECT toYear(dictGet('births', 'born', patient)) AS y, sum(cost) FROM visits GROUP BY y;
-- name: notes__hash
SELECT max(p.notes), sum(v.cost) FROM visits AS v JOIN patients AS p ON v.patient = p.patient;
-- name: notes__spilled
-- only: 24.8
SELECT max(p.notes), sum(v.cost) FROM visits AS v JOIN patients AS p ON v.patient = p.patient SETTINGS join_algorithm = 'grace_hash', max_bytes_in_join = 60000000;
-- name: notes__external
-- only: 26.12
SELECT max(p.notes), sum(v.cost) FROM visits AS v JOIN patients AS p ON v.patient = p.patient SETTINGS max_bytes_before_external_join = 80000000;
-- name: notes__semi
SELECT max(p.notes) FROM patients AS p SEMI LEFT JOIN visits AS v ON v.card = p.card;
-- name: chapters__join_first
SELECT chapter, sum(cost) FROM visits AS v JOIN codes AS c ON v.code = c.code GROUP BY chapter;
-- name: chapters__visits_on_the_right
SELECT chapter, sum(cost) FROM codes AS c LEFT JOIN visits AS v ON v.code = c.code GROUP BY chapter;
-- name: chapters__group_first
SELECT chapter, sum(s) FROM (SELECT code, sum(cost) AS s FROM visits GROUP BY code) AS v JOIN codes AS c ON v.code = c.code GROUP BY chapter;
-- name: spend__by_card
SELECT card, sum(cost) AS s FROM visits GROUP BY card ORDER BY s DESC LIMIT 3;
-- name: spend__by_patient
SELECT patient, sum(cost) AS s FROM visits GROUP BY patient ORDER BY s DESC LIMIT 3;
