-- Albums and photos keyed by snowflake ids: random test data, then the same lookup written five ways.

SET param_albums = 20000;
SET param_photos = 120000;

CREATE DATABASE IF NOT EXISTS gallery;

CREATE TABLE gallery.albums (
    `id` UInt64 CODEC(Delta, ZSTD), -- snowflake: the creation time is in the high bits
    `owner_id` UInt32,
    `title` String,
    `labels` Array(UInt8),
    `is_public` Bool,
) ENGINE = MergeTree ORDER BY id;

CREATE TABLE gallery.photos (
    `id` UInt64,
    `album_id` UInt64, -- gallery.albums.id
    `bytes` UInt32,
    `caption` String CODEC(ZSTD(1)),
) ENGINE = MergeTree ORDER BY (album_id, id);

-- The sequence bits take the row number, so that no two ids collide.
INSERT INTO gallery.albums
SELECT
    dateTime64ToSnowflakeID(toDateTime64(now() - toIntervalDay(30) - toIntervalSecond(rand() % (86400 * 300)), 3)) + row_number() OVER () AS id,
    owner % 500 AS owner_id,
    title,
    labels,
    rand(1) % 4 = 0 AS is_public
FROM (SELECT * FROM generateRandom('owner UInt32, title String, labels Array(UInt8)', 7, 24, 4) LIMIT {albums:UInt64});

WITH
    parents AS (
        SELECT id AS album_id, row_number() OVER () AS rn FROM gallery.albums
    ),
    children AS (
        SELECT caption, 1 + rand64() % {albums:UInt64} AS rn, row_number() OVER () AS seq
        FROM (SELECT caption FROM generateRandom('caption String', 11, 60) LIMIT {photos:UInt64})
    )
INSERT INTO gallery.photos
SELECT
    dateTime64ToSnowflakeID(snowflakeIDToDateTime64(album_id) + toIntervalMinute(toUInt32(randUniform(1, 10000)))) + seq AS id,
    album_id,
    toUInt32(greatest(1000, randNormal(3000000, 400000))) AS bytes,
    caption
FROM children
JOIN parents ON children.rn = parents.rn;

-- name: sanity_albums
SELECT
    count(),
    uniqExact(id),
    max(length(title)) <= 24 AS short_titles,
    max(length(labels)) <= 4 AS few_labels,
    min(snowflakeIDToDateTime(id)) > now() - INTERVAL 1 YEAR AS recent,
    toDate(max(snowflakeIDToDateTime(id))) < today() - 28 AS not_too_recent,
    any(toTypeName(id)) AS id_type
FROM gallery.albums
FORMAT Vertical;

-- name: every_photo_has_an_album
SELECT count() AS photos, countIf(a.id = 0) AS orphans, min(p.id > a.id) AS younger_than_album, round(avg(bytes) / 1e6, 1) AS avg_mb
FROM gallery.photos p
LEFT JOIN gallery.albums a ON a.id = p.album_id;

CREATE TABLE gallery.results (variant String, photos UInt64, total UInt64) ENGINE = Memory;

-- name: photos_on_the_right
INSERT INTO gallery.results
SELECT 'photos on the right', count(), sum(p.bytes)
FROM gallery.albums a JOIN gallery.photos p ON p.album_id = a.id
WHERE a.is_public AND a.owner_id < 50;

-- name: albums_on_the_right
INSERT INTO gallery.results
SELECT 'albums on the right', count(), sum(p.bytes)
FROM gallery.photos p JOIN gallery.albums a ON p.album_id = a.id
WHERE a.is_public AND a.owner_id < 50;

-- name: filtered_subquery
INSERT INTO gallery.results
SELECT 'filtered subquery', count(), sum(bytes)
FROM gallery.photos
JOIN (SELECT id AS album_id FROM gallery.albums PREWHERE owner_id < 50 WHERE is_public) wanted USING album_id;

-- name: in_subquery
INSERT INTO gallery.results
SELECT 'in', count(), sum(bytes)
FROM gallery.photos
WHERE album_id IN (SELECT id FROM gallery.albums WHERE is_public AND owner_id < 50);

-- name: aggregate_first
INSERT INTO gallery.results
SELECT 'aggregate first', sum(n), sum(size)
FROM (SELECT album_id, count() n, sum(bytes) size FROM gallery.photos GROUP BY album_id) per_album
JOIN gallery.albums ON albums.id = per_album.album_id
WHERE is_public AND owner_id < 50;

-- name: all_variants_agree
SELECT count() AS variants, uniqExact(photos, total) AS distinct_answers, min(photos) BETWEEN 2000 AND 4000 AS plausible
FROM gallery.results;

-- name: ids_as_a_time_filter
SELECT
    (SELECT count() FROM gallery.photos p JOIN gallery.albums a ON a.id = p.album_id
     WHERE snowflakeIDToDateTime(a.id) >= toDateTime(today() - 90))
    =
    (SELECT count() FROM gallery.photos
     WHERE album_id >= dateTime64ToSnowflakeID(toDateTime64(today() - 90, 3))) AS same_count;

-- name: round_trip
SELECT dateTime64ToSnowflakeID(toDateTime64('2024-05-17 09:30:00.250', 3, 'UTC')) AS flake, snowflakeIDToDateTime(flake, 0, 'UTC') AS back;
