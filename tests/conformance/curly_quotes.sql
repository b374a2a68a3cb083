-- A blog's typography turns straight quotes into curly ones, and ClickHouse takes those too.
SELECT ‘rare’ AS “the tag”, “the tag” = 'rare' AS same, length(‘a\n?’) AS bytes FORMAT TSVWithNames;
SELECT count() FROM numbers(5) AS “n” WHERE has([‘1’, ‘3’], toString(“n”.number));
