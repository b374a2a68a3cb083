-- Two sizes of their own, skewed plays, and short string keys.
-- measure: plays=9000000 tracks=1200000
SET param_plays = 100000;
SET param_tracks = 10000;

CREATE TABLE tracks (track UInt64, isrc String, artist UInt32, name String, seconds UInt16) ENGINE = MergeTree ORDER BY track;
CREATE TABLE artists (artist UInt32, genre LowCardinality(String)) ENGINE = MergeTree ORDER BY artist;
CREATE TABLE plays (day Date, listener UInt64, track UInt64, isrc String, heard UInt16) ENGINE = MergeTree ORDER BY (day, listener);

INSERT INTO tracks SELECT number * 101, concat('GB', toString(number + 10000000)), intHash64(number) % intDiv({tracks:UInt64}, 10) * 29, concat('Song number ', hex(intHash32(number))), 90 + number % 300 FROM numbers({tracks:UInt64});
INSERT INTO artists SELECT number * 29, concat('genre', toString(intHash64(number) % 12)) FROM numbers(intDiv({tracks:UInt64}, 10));
INSERT INTO plays SELECT toDate('2026-01-01') + intDiv(number * 100, {plays:UInt64}), intHash64(number) % intDiv({plays:UInt64}, 30), n * 101, concat('GB', toString(n + 10000000)), intHash64(number + 2) % 400
FROM (SELECT number, toUInt64(pow(intHash64(number + 1) % 1000003 / 1000003, 2) * {tracks:UInt64}) AS n FROM numbers({plays:UInt64}));

-- name: names__hash
SELECT max(t.name), sum(p.heard) FROM plays AS p JOIN tracks AS t ON p.track = t.track;
-- name: names__plays_on_the_right
SELECT max(t.name), sum(p.heard) FROM tracks AS t JOIN plays AS p ON p.track = t.track;
-- name: names__by_code
SELECT max(t.name), sum(p.heard) FROM plays AS p JOIN tracks AS t ON p.isrc = t.isrc;
-- name: names__parallel
SELECT max(t.name), sum(p.heard) FROM plays AS p JOIN tracks AS t ON p.track = t.track SETTINGS join_algorithm = 'parallel_hash';
-- name: names__grace
SELECT max(t.name), sum(p.heard) FROM plays AS p JOIN tracks AS t ON p.track = t.track SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 8;
-- name: names__sorting
SELECT max(t.name), sum(p.heard) FROM plays AS p JOIN tracks AS t ON p.track = t.track SETTINGS join_algorithm = 'full_sorting_merge';
-- name: names__partial
SELECT max(t.name), sum(p.heard) FROM plays AS p JOIN tracks AS t ON p.track = t.track SETTINGS join_algorithm = 'partial_merge';
-- name: names__group_first
SELECT max(t.name), sum(p.heard) FROM (SELECT track, sum(heard) AS heard FROM plays GROUP BY track) AS p JOIN tracks AS t ON p.track = t.track;
-- name: genres__chain
SELECT genre, count() FROM plays AS p JOIN tracks AS t ON p.track = t.track JOIN artists AS a ON a.artist = t.artist WHERE p.day >= '2026-03-22' GROUP BY genre;
-- name: genres__plays_last
SELECT genre, count() FROM artists AS a JOIN tracks AS t ON a.artist = t.artist JOIN plays AS p ON p.track = t.track WHERE p.day >= '2026-03-22' GROUP BY genre;
-- name: unplayed__anti
SELECT count() FROM tracks AS t ANTI LEFT JOIN plays AS p ON p.track = t.track;
-- name: unplayed__not_in
SELECT count() FROM tracks WHERE track NOT IN (SELECT track FROM plays);
-- name: unplayed__left
SELECT count() FROM tracks AS t LEFT JOIN plays AS p ON p.track = t.track WHERE p.listener = 0;
-- name: variety__exact
SELECT listener, uniqExact(track) AS n FROM plays GROUP BY listener ORDER BY n DESC LIMIT 3;
-- name: variety__count
SELECT listener, count() AS n FROM plays GROUP BY listener ORDER BY n DESC LIMIT 3;
