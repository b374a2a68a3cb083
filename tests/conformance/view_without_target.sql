-- A view whose target is gone stops the insert.
CREATE TABLE orphan_source (id UInt32) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orphan_target AS orphan_source;
CREATE MATERIALIZED VIEW orphan TO orphan_target AS SELECT id FROM orphan_source;
DROP TABLE orphan_target;
INSERT INTO orphan_source VALUES (1);
INSERT INTO orphan_source SETTINGS ignore_materialized_views_with_dropped_target_table = 1 VALUES (2);
SELECT id FROM orphan_source;
