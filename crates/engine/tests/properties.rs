//! Every algorithm against a nested loop written here, on random tables, block sizes and limits.

mod support;

use joinscope_engine::{ErrorCode, Recording};
use joinscope_trace::{Algorithm, Stats, Version, Zoom};
use proptest::prelude::*;
use proptest::sample::select;

use support::{Database, runner};

#[derive(Clone, Copy, Debug)]
struct Row {
    id: usize,
    key: Option<u8>,
    time: u8,
}

#[derive(Clone, Debug)]
struct Case {
    version: Version,
    left: Vec<Row>,
    right: Vec<Row>,
    /// An expression that makes a key of some type from the small number `k`.
    key: &'static str,
    sorted_by: &'static str,
    kind: &'static str,
    extra: &'static str,
    block_rows: usize,
    limit_bytes: u64,
    threads: u8,
    parallel_layout: bool,
}

const KINDS: &[&str] = &[
    "INNER",
    "LEFT",
    "RIGHT",
    "FULL",
    "ANY INNER",
    "ANY LEFT",
    "ANY RIGHT",
    "SEMI LEFT",
    "SEMI RIGHT",
    "ANTI LEFT",
    "ANTI RIGHT",
    "ASOF INNER",
    "ASOF LEFT",
];
const KEYS: &[&str] = &["k", "toInt32(k) - 5", "toUInt64(k) * 1000003", "repeat('ab', k)", "toDecimal64(k, 2)"];
const EXTRAS: &[&str] = &["", "", "", "AND r.t > 2", "AND l.t > 2", "AND l.t > r.t", "OR l.t = r.t"];

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = |keys| (prop::option::weighted(0.85, 0..keys), 0..6u8);
    let rows = select(&[2u8, 12, 60][..])
        .prop_flat_map(move |keys| prop_oneof![1 => Just(Vec::new()), 9 => prop::collection::vec(row(keys), 1..45)]);
    rows.prop_map(|rows| rows.into_iter().zip(1..).map(|((key, time), id)| Row { id, key, time }).collect())
}

prop_compose! {
    fn cases()(
        version in select(&[Version::V24_8, Version::V26_12][..]),
        (left, right) in (rows(), rows()),
        (key, sorted_by, kind, extra) in (select(KEYS), select(&["id", "key", "(key, t)"][..]), select(KINDS), select(EXTRAS)),
        block_rows in 1..20usize,
        limit_bytes in prop_oneof![Just(0), 100..3000u64],
        (threads, parallel_layout) in (1..6u8, any::<bool>()),
    ) -> Case {
        let extra = if kind.starts_with("ASOF") { "AND l.t >= r.t" } else { extra };
        Case { version, left, right, key, sorted_by, kind, extra, block_rows, limit_bytes, threads, parallel_layout }
    }
}

impl Case {
    fn database(&self) -> Database {
        let mut database = Database::new(self.version, "");
        let key_type =
            database.run(&format!("SELECT toTypeName({}) FROM (SELECT toNullable(1) AS k)", self.key), None).1;
        for (name, rows) in [("l", &self.left), ("r", &self.right)] {
            let mut sql = format!(
                "CREATE TABLE {name}_raw (id UInt8, k Nullable(UInt8), t UInt8) ENGINE = Memory;
                 CREATE TABLE {name} (id UInt8, key {key_type}, t UInt8) ORDER BY {} SETTINGS allow_nullable_key = 1;
                 INSERT INTO {name}_raw VALUES ",
                self.sorted_by
            );
            sql.extend(rows.iter().map(|row| {
                format!("({}, {}, {})", row.id, row.key.map_or("NULL".to_owned(), |key| key.to_string()), row.time)
            }));
            // Two parts, so that reading in key order has something to merge.
            sql.extend([0, 1].map(|half| {
                format!("; INSERT INTO {name} SELECT id, {}, t FROM {name}_raw WHERE id % 2 = {half}", self.key)
            }));
            assert_eq!(database.run(&sql, None).0.error, None, "{sql}");
        }
        database
    }

    fn query(&self, algorithm: Algorithm) -> String {
        let limit = self.limit_bytes;
        let mut settings = format!(
            "join_algorithm = '{algorithm}', max_threads = {}, joinscope_block_rows = {}, max_joined_block_size_rows = 7,
             joinscope_initial_cells = 4, joinscope_sub_tables = 4, joinscope_column_padding_bytes = 0,
             joinscope_arena_chunk_bytes = 256, allow_experimental_join_condition = 1, max_bytes_before_external_sort = {}",
            self.threads, self.block_rows, limit / 10
        );
        settings += &match (self.version, algorithm) {
            (_, Algorithm::PartialMerge) => format!(", max_bytes_in_join = {}", limit / 10),
            (Version::V24_8, Algorithm::GraceHash | Algorithm::Auto) => format!(", max_bytes_in_join = {limit}"),
            (Version::V24_8, _) => String::new(),
            (Version::V26_12, _) => format!(
                ", max_bytes_before_external_join = {limit}, max_bytes_ratio_before_external_sort = 0, hash_join_layout = '{}'",
                if self.parallel_layout { "parallel" } else { "serial" }
            ),
        };
        format!("SELECT l.id, r.id FROM l {} JOIN r ON l.key = r.key {} SETTINGS {settings}", self.kind, self.extra)
    }

    fn matches(&self, left: &Row, right: &Row) -> bool {
        let equal = left.key.is_some() && left.key == right.key;
        match self.extra {
            "AND r.t > 2" => equal && right.time > 2,
            "AND l.t > 2" => equal && left.time > 2,
            "AND l.t > r.t" => equal && left.time > right.time,
            "AND l.t >= r.t" => equal && left.time >= right.time,
            "OR l.t = r.t" => equal || left.time == right.time,
            _ => equal,
        }
    }

    /// `output` holds pairs of ids, with 0 for filler. Where a join may pick among matches, any pick is right.
    fn check(&self, output: &str) -> Result<(), TestCaseError> {
        let ids = |line: &str| line.split_once('\t').map(|(l, r)| (l.parse().unwrap(), r.parse().unwrap())).unwrap();
        let mut output: Vec<(usize, usize)> = output.lines().map(ids).collect();
        let all: Vec<_> = self
            .left
            .iter()
            .flat_map(|l| self.right.iter().filter(|r| self.matches(l, r)).map(|r| (l.id, r.id)))
            .collect();
        let lone_left = self.left.iter().filter(|l| all.iter().all(|pair| pair.0 != l.id)).map(|l| (l.id, 0));
        let lone_right = self.right.iter().filter(|r| all.iter().all(|pair| pair.1 != r.id)).map(|r| (0, r.id));
        let (strictness, side) = self.kind.split_once(' ').unwrap_or(("ALL", self.kind));
        let mut fillers: Vec<_> = lone_left
            .filter(|_| matches!(side, "LEFT" | "FULL"))
            .chain(lone_right.filter(|_| matches!(side, "RIGHT" | "FULL")))
            .collect();
        fillers.retain(|_| strictness != "SEMI");
        fillers.sort_unstable();
        output.sort_unstable();
        let (filled, paired): (Vec<_>, Vec<_>) = output.into_iter().partition(|pair| pair.0 == 0 || pair.1 == 0);
        prop_assert_eq!(filled, fillers);
        prop_assert!(paired.iter().all(|pair| all.contains(pair)), "{:?} has a pair that does not match", paired);

        // What the join gives exactly one row for.
        let unit = |&(l, r): &(usize, usize)| match (strictness, side) {
            ("ALL", _) => (l, r),
            ("ANY", "INNER") => (self.left[l - 1].key.map_or(0, usize::from), 0),
            (_, "RIGHT") => (0, r),
            _ => (l, 0),
        };
        let units = |pairs: &[(usize, usize)]| {
            let mut units: Vec<_> = pairs.iter().map(unit).collect();
            units.sort_unstable();
            units
        };
        let mut expected = if strictness == "ANTI" { Vec::new() } else { units(&all) };
        expected.dedup();
        prop_assert_eq!(units(&paired), expected);
        for &(l, r) in paired.iter().filter(|_| strictness == "ASOF") {
            let nearest = all.iter().filter(|pair| pair.0 == l).map(|pair| self.right[pair.1 - 1].time).max();
            prop_assert_eq!(Some(self.right[r - 1].time), nearest);
        }
        Ok(())
    }
}

#[test]
fn every_algorithm_equals_a_nested_loop() {
    let (finished, spilled) = (std::cell::RefCell::new(Vec::new()), std::cell::RefCell::new(Vec::new()));
    // With more than its keys in ON, ANY INNER has no one right answer.
    let cases = cases()
        .prop_filter("ANY INNER needs a plain ON", |case| case.kind != "ANY INNER" || !case.extra.contains(['=', '>']));
    let outcome = runner(600).run(&cases, |case| {
        let mut database = case.database();
        for algorithm in Algorithm::CHOICES {
            let (outcome, rows) = database.run(&case.query(algorithm), None);
            if let Some(error) = outcome.error {
                let expected = [ErrorCode::NotImplemented, ErrorCode::LimitExceeded, ErrorCode::SetSizeLimitExceeded];
                prop_assert!(expected.contains(&error.code), "{}: {}", algorithm, error);
                continue;
            }

            case.check(&rows).map_err(|error| TestCaseError::fail(format!("{algorithm}: {error}")))?;
            finished.borrow_mut().push(algorithm);
            spilled.borrow_mut().extend((outcome.stats.joins[0].spilled_bytes > 0).then_some(algorithm));
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    for algorithm in Algorithm::CHOICES {
        let count = |runs: &[Algorithm]| runs.iter().filter(|&&each| each == algorithm).count();
        assert!(count(&finished.borrow()) >= 10, "{algorithm} hardly ever finished");
        assert!(count(&spilled.borrow()) >= 10 || algorithm == Algorithm::Direct, "{algorithm} hardly ever spilled");
    }
}

#[test]
fn the_nested_loop_equals_it_too() {
    let cases =
        cases().prop_filter("these need a key", |case| case.kind != "ANY INNER" && !case.kind.starts_with("ASOF"));
    let outcome = runner(150).run(&cases, |case| {
        let case = Case { version: Version::V26_12, ..case };
        let query = case.query(Algorithm::Hash).replace("l.key = r.key", "NOT (l.key != r.key)");
        let (outcome, rows) = case.database().run(&query, None);
        prop_assert_eq!(outcome.stats.joins[0].algorithm, Algorithm::NestedLoop);
        case.check(&rows)
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn watching_a_run_changes_neither_its_rows_nor_its_figures() {
    let outcome = runner(150).run(&cases(), |case| {
        let mut database = case.database();
        for algorithm in Algorithm::CHOICES {
            let [silent, rows_zoom, blocks_zoom] = [None, Some(Zoom::Rows), Some(Zoom::Blocks)].map(|zoom| {
                let (outcome, rows) =
                    database.run(&case.query(algorithm), zoom.map(|zoom| Recording { join: 0, zoom }));
                assert_eq!(outcome.trace.is_some(), zoom.is_some() && !outcome.stats.joins.is_empty());
                (rows, outcome.error, Stats { elapsed_ms: 0.0, ..outcome.stats })
            });
            prop_assert_eq!(&silent, &rows_zoom);
            prop_assert_eq!(&silent, &blocks_zoom);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}
