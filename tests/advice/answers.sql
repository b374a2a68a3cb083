-- The rules about wrong answers. speed.sql explains the comments.
CREATE TABLE teams (id UInt32, name String, budget UInt32) ENGINE = MergeTree ORDER BY id;
CREATE TABLE players (id UInt32, team_id UInt32, goals UInt32, rating Nullable(UInt8), position String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE coaches (team_id UInt32, name String, since Date, until Date) ENGINE = MergeTree ORDER BY team_id;
CREATE TABLE kits (team_id UInt32, colour String, version UInt8) ENGINE = ReplacingMergeTree(version) ORDER BY team_id;

INSERT INTO teams SELECT number + 1, concat('team ', toString(number)), 1000 + number FROM numbers(40);
-- Ten teams have no players, and each of the others has one for each position.
INSERT INTO players SELECT number + 1, number % 30 + 1, 1 + number % 7, if(number % 4 = 0, NULL, number % 10), toString(intDiv(number, 30)) FROM numbers(330);
INSERT INTO coaches SELECT number + 1, 'first', '2020-01-01', '2023-12-31' FROM numbers(40);
INSERT INTO coaches SELECT number + 1, 'second', '2024-01-01', '2030-01-01' FROM numbers(5);
INSERT INTO kits SELECT number + 1, 'red', 1 FROM numbers(40);
INSERT INTO kits SELECT number + 1, 'blue', 2 FROM numbers(4);

-- reports: fan-out
SELECT sum(t.budget), sum(p.goals) FROM teams AS t JOIN players AS p ON p.team_id = t.id;

-- reports: fan-out
-- spares: dead-join, join-as-filter
SELECT sum(goals) FROM players LEFT JOIN coaches USING (team_id);

-- reports: fan-out
-- spares: dead-join, join-as-filter
SELECT count() FROM players AS p JOIN coaches AS c ON c.team_id = p.team_id;

-- reports: fan-out
SELECT k.colour, sum(p.goals) FROM players AS p JOIN kits AS k ON k.team_id = p.team_id GROUP BY k.colour;

-- Two kinds of children multiply each other.
-- reports: fan-out
SELECT t.name, sum(c.team_id) FROM teams AS t JOIN players AS p ON p.team_id = t.id JOIN coaches AS c ON c.team_id = t.id GROUP BY t.name;

-- A set has no repeats.
-- spares: fan-out
SELECT count() FROM kits WHERE team_id IN (SELECT t.id FROM teams AS t JOIN players AS p ON p.team_id = t.id WHERE p.goals > 5);

-- spares: fan-out
SELECT k.colour, sum(p.goals) FROM players AS p JOIN kits AS k FINAL ON k.team_id = p.team_id GROUP BY k.colour;

-- The children are what is added up and counted.
-- spares: fan-out
SELECT t.name, sum(p.goals), count(), max(t.budget) FROM teams AS t JOIN players AS p ON p.team_id = t.id GROUP BY t.name;

-- A team is in each group once.
-- spares: fan-out
SELECT p.position AS place, sum(t.budget) FROM teams AS t JOIN players AS p ON p.team_id = t.id GROUP BY place;

-- spares: fan-out
SELECT sum(p.goals) FROM players AS p JOIN coaches AS c ON c.team_id = p.team_id WHERE c.until > '2026-01-01';

-- spares: fan-out
SELECT sum(p.goals) FROM players AS p LEFT ANY JOIN coaches AS c ON c.team_id = p.team_id;

-- reports: filler-defaults
SELECT t.name, count(p.id) FROM teams AS t LEFT JOIN players AS p ON p.team_id = t.id GROUP BY t.name;

-- reports: filler-defaults
SELECT avg(goals * 2) FROM players AS p RIGHT JOIN teams AS t ON p.team_id = t.id;

-- reports: filler-defaults
-- spares: join-as-filter, dead-join
SELECT t.name FROM teams AS t LEFT JOIN players AS p ON p.team_id = t.id WHERE p.team_id IS NULL;

-- reports: filler-defaults
SELECT t.name, coalesce(p.position, 'nobody') FROM teams AS t FULL JOIN players AS p ON p.team_id = t.id;

-- spares: filler-defaults
SELECT t.name, count(p.id) FROM teams AS t LEFT JOIN players AS p ON p.team_id = t.id GROUP BY t.name SETTINGS join_use_nulls = 1;

-- A Nullable column is filled with NULL, and a sum is the same with zeros.
-- spares: filler-defaults
SELECT t.name, avg(p.rating), sum(p.goals), countIf(p.id != 0), ifNull(max(p.goals), 0) FROM teams AS t LEFT JOIN players AS p ON p.team_id = t.id GROUP BY t.name;

-- The filter drops the fillers.
-- spares: filler-defaults
SELECT avg(p.goals) FROM teams AS t LEFT JOIN players AS p ON p.team_id = t.id WHERE p.id > 0;

-- Every player has a team.
-- spares: filler-defaults
SELECT count(t.name) FROM players AS p LEFT JOIN teams AS t ON p.team_id = t.id;
