//! No key, skip index or projection changes a result: each is held against a Memory table with the same rows.

mod support;

use std::cell::RefCell;
use std::collections::BTreeSet;

use joinscope_trace::Version;
use joinscope_trace::plan::{Rule, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestError;
use support::{Database, runner};

/// A type, values at its ends and where functions turn, and functions of `#`.
type Domain = (&'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const OF_INTEGERS: &[&str] = &[
    "# + 1", "# - 1", "5 - #", "-(#)", "abs(#)", "# * 3", "# * -2", "# / 2", "intDiv(#, 2)", "intDiv(#, 200)", "# % 3",
    "toInt8(#)", "toUInt8(#)", "toUInt64(#)", "toInt64(#)", "toFloat32(#)", "round(#, -1)", "ceil(#, -3)",
    "intHash32(#)", "ifNull(#, 1)", "assumeNotNull(ifNull(#, 100))",
];
const OF_FLOATS: &[&str] = &["# + 1", "-(#)", "abs(#)", "# * -2", "1 / #", "round(#)", "toFloat32(#)", "toString(#)"];
#[rustfmt::skip]
const OF_DATES: &[&str] = &[
    "toYear(#)", "toYYYYMM(#)", "toMonth(#)", "toDayOfWeek(#)", "toDayOfMonth(#)", "toDate(#)", "toDateTime(#)",
    "toMonday(#)", "toStartOfMonth(#)", "toStartOfWeek(#)", "toStartOfDay(#)", "toYearWeek(#)", "toISOWeek(#)",
    "toLastDayOfMonth(#)", "toRelativeDayNum(#)", "dateTrunc('month', #)", "toStartOfInterval(#, INTERVAL 100 YEAR)",
    "# + 1", "# - INTERVAL 1 DAY", "# + INTERVAL 1 MONTH", "toUnixTimestamp(#)",
];
const OF_TEXT: &[&str] = &["lower(#)", "length(#)", "cityHash64(#)", "toString(#)"];
const TIMES: &str = "'1970-01-01 00:00:00'|'2026-01-30 23:00:00'|'2026-01-31 01:00:00'|'2026-02-01 00:00:00'\
    |'2027-01-01 00:00:00'|'2106-02-07 06:28:15'";

const DOMAINS: &[Domain] = &[
    ("UInt8", "0|1|2|5|127|128|254|255", OF_INTEGERS),
    ("Int8", "-128|-127|-1|0|1|5|126|127", OF_INTEGERS),
    ("Nullable(Int32)", "NULL|-2147483648|-1|0|1|5|300|2147483647", OF_INTEGERS),
    ("UInt64", "0|1|5|256|9223372036854775807|9223372036854775808|18446744073709551615", OF_INTEGERS),
    ("Int64", "-9223372036854775808|-300|-1|0|1|5|9223372036854775807", OF_INTEGERS),
    ("Float64", "-inf|-1.5|-0.0|0.0|1|5|inf|nan", OF_FLOATS),
    ("Nullable(Float32)", "NULL|-1.5|-0.0|0.0|0.1|1|inf|nan", OF_FLOATS),
    ("Decimal(9, 2)", "-1.5|0|0.01|1|5|300", &["# + 1", "round(#)", "toFloat64(#)"]),
    ("Bool", "false|true", &["toUInt8(#)", "NOT #"]),
    ("Date", "'1970-01-01'|'1970-01-05'|'2026-01-31'|'2026-02-01'|'2027-01-01'|'2110-01-01'|'2149-06-06'", OF_DATES),
    ("Date32", "'1900-01-01'|'1969-12-31'|'2026-01-31'|'2026-02-01'|'2027-01-01'|'2299-12-31'", OF_DATES),
    ("DateTime", TIMES, OF_DATES),
    ("Nullable(DateTime)", "NULL|'2026-01-30 23:00:00'|'2026-01-31 01:00:00'|'2026-02-01 00:00:00'", OF_DATES),
    (
        "DateTime64(3)",
        "'1900-01-01'|'1969-12-31 23:59:59.5'|'2026-01-31 01:00:00.5'|'2026-02-01'|'2250-01-01'",
        OF_DATES,
    ),
    ("String", r"''|'a'|'a\0'|'a%'|'ab'|'A'|'b'|'a\xFF'|'\xFF'", OF_TEXT),
    ("LowCardinality(Nullable(String))", "NULL|''|'a'|'ab'|'A'|'b'", OF_TEXT),
    ("FixedString(2)", "''|'a'|'ab'|'A'|'b'", OF_TEXT),
    ("Enum8('b' = -1, 'a' = 1, 'ab' = 5)", "'a'|'b'|'ab'", &["toString(#)", "toInt8(#)"]),
    ("UUID", "'00000000-0000-0001-ffff-000000000000'|'ffffffff-0000-0000-0000-000000000001'", &["toString(#)"]),
    ("Array(Int8)", "[]|[0]|[1, 5]|[-1]|[5]", &["length(#)", "#[1]"]),
    ("Array(Nullable(String))", "[]|['a']|['a', NULL]|['', 'b']", &["length(#)"]),
    ("Map(String, String)", "map()|map('a', 'b')|map('a', '', 'b', 'a')", &["mapKeys(#)", "mapValues(#)", "#['a']"]),
];

/// `#` is a column or a function of it, and `$` and `@` are values that this can have. `?` is any literal.
#[rustfmt::skip]
const TESTS: &[&str] = &[
    "# = $", "# = $", "# != $", "# < $", "# <= $", "# > $", "$ <= #", "# BETWEEN $ AND @", "# IN ($, @)",
    "# NOT IN ($, @)", "# IN (SELECT $)", "# NOT IN (SELECT $)", "# >= (SELECT $)", "has([$, @], #)", "# <=> $", "# = ?",
    "# < ?", "# >= ?", "# IN (?)", "# IN (SELECT ?)", "# NOT IN (SELECT ?)", "#", "# IS NULL", "# IS NOT NULL",
    "# LIKE 'a%'", r"# LIKE 'a\\%%'", "# NOT LIKE 'a%'", "# NOT LIKE 'a_'", "match(#, '^ab*')", r"startsWith(#, 'a\xFF')",
    "empty(#)", "has(#, ?)", "hasAny(#, $)", "hasAll(#, $)", "#['a'] = ?", "(#, c) = ($, 1)", "(c, #) IN ((0, $), (1, @))",
];
#[rustfmt::skip]
const LITERALS: &[&str] = &[
    "0", "1", "5", "-1", "300", "0.1", "-0.0", "nan", "NULL", "''", "'a'", "'b'", "toFixedString('a', 2)", "202601",
    "toDate('2026-01-31')", "toDateTime('2026-01-31 01:00:00')", "toDecimal32(1, 1)",
];
const FILTERS: &[&str] = &[
    "{1}",
    "{1}",
    "NOT {1}",
    "{1} AND {2}",
    "{1} OR {2}",
    "NOT ({1} AND {2})",
    "NOT ({1} OR NOT {2})",
    "{1} AND c = 1",
];

/// Among the columns, and after them. `{a}` and `{b}` are those columns or functions of them.
const LAYOUTS: &[(&str, &str)] = &[
    ("", "ORDER BY ({a}, {b})"),
    ("", "ORDER BY (c, {a}, a)"),
    ("", "PRIMARY KEY {b} ORDER BY ({b}, {a})"),
    ("", "PARTITION BY {a} ORDER BY {b}"),
    ("", "PARTITION BY {a} ORDER BY (c, a, b)"),
    ("", "PARTITION BY ({a}, {b}) ORDER BY c"),
    (", INDEX minmax ({a}, {b}) TYPE minmax", "ORDER BY toString(a)"),
    (", INDEX set ({a}, {b}) TYPE set(2) GRANULARITY 2", "ORDER BY toString(a)"),
    (", INDEX bloom {a} TYPE bloom_filter, INDEX set {b} TYPE set(0)", "ORDER BY c"),
    (", INDEX bloom {a} TYPE bloom_filter(0.3) GRANULARITY 3, INDEX minmax {b} TYPE minmax", "ORDER BY c"),
    (", PROJECTION sorted (SELECT * ORDER BY {a}, {b})", "ORDER BY c"),
    (", PROJECTION grouped (SELECT count(), sum(bit), uniqExact(b) GROUP BY a, b, c)", "ORDER BY c"),
];

/// Takes each choice in turn from a list of random ones.
struct Choices(std::vec::IntoIter<Index>);

impl Choices {
    fn of<T: Copy>(&mut self, options: &[T]) -> T {
        *self.0.next().expect("a case has choices to spare").get(options)
    }

    fn value(&mut self, (data_type, values, _): Domain) -> String {
        format!("CAST({} AS {data_type})", self.of(&values.split('|').collect::<Vec<_>>()))
    }

    fn function(&mut self, (_, _, functions): Domain) -> &'static str {
        if self.of(&[true, false]) { "#" } else { self.of(functions) }
    }

    /// `indexed` is the function that the table has of `column`.
    fn test(&mut self, column: &str, domain: Domain, indexed: &str) -> String {
        let other = self.function(domain);
        let function = format!("({})", self.of(&["#", indexed, other]));
        let [one, another] = [(); 2].map(|()| function.replace('#', &self.value(domain)));
        let test = self.of(TESTS).replace('?', self.of(LITERALS));
        format!("({})", test.replace('#', &function.replace('#', column)).replace('$', &one).replace('@', &another))
    }
}

fn check(version: Version, choices: &mut Choices, fired: &mut BTreeSet<&str>) -> Result<(), TestCaseError> {
    let domains = [(); 2].map(|()| choices.of(DOMAINS));
    let functions = domains.map(|domain| choices.function(domain));
    let keyed = |text: &str| {
        text.replace("{a}", &functions[0].replace('#', "a")).replace("{b}", &functions[1].replace('#', "b"))
    };
    let (declared, clauses) = choices.of(LAYOUTS);
    let columns = format!("a {}, b {}, c UInt8, bit UInt32", domains[0].0, domains[1].0);
    let mut row =
        |row: u32| format!("({}, {}, {}, {})", choices.value(domains[0]), choices.value(domains[1]), row % 2, 1 << row);
    let rows: Vec<_> = (0..20).map(&mut row).collect();
    let plain = format!("CREATE TABLE plain ({columns}) ENGINE = Memory; INSERT INTO plain VALUES {}", rows.join(", "));
    let mut database = Database::new(version, &plain);
    let (added, granule) =
        (keyed(declared).replace(", INDEX", ", ADD INDEX").replace(", PRO", ", ADD PRO"), choices.of(&[1, 2, 3]));
    let alter = added.strip_prefix(',').map_or(String::new(), |commands| format!("ALTER TABLE t {commands};"));
    let setup = format!(
        "CREATE TABLE t ({columns}) ENGINE = MergeTree {} SETTINGS index_granularity = {granule}, allow_nullable_key = 1;
        INSERT INTO t SELECT * FROM plain WHERE bit < {early}; {alter} INSERT INTO t SELECT * FROM plain WHERE bit >= {early}",
        keyed(clauses),
        early = choices.of(&[0, 16]),
    );
    // Not every type can be in every kind of index.
    if database.run(&setup, None).0.error.is_some() {
        return Ok(());
    }
    for _ in 0..24 {
        let [one, other] = [choices.of(&[0, 0, 1]), choices.of(&[0, 1, 1])]
            .map(|column| choices.test(["a", "b"][column], domains[column], functions[column]));
        let filter = choices.of(FILTERS).replace("{1}", &one).replace("{2}", &other);
        let query = |table| {
            format!("SELECT c, count(), sum(bit), uniqExact(b) FROM {table} WHERE {filter} GROUP BY c ORDER BY c")
        };
        let (reference, expected) = database.run(&query("plain"), None);
        if reference.error.is_some() {
            continue;
        }
        let (mut outcome, mut found) = database.run(&query("t"), None);
        // PREWHERE reorders the conditions, so one that can fail may meet more rows.
        if outcome.error.is_some() {
            (outcome, found) = database.run(&(query("t") + " SETTINGS optimize_move_to_prewhere = 0"), None);
        }
        prop_assert_eq!((outcome.error, found), (None, expected), "{}; {}; {}", plain, setup, query("t"));
        let rules = outcome
            .plan
            .unwrap()
            .rules
            .into_iter()
            .filter(|it| matches!(it.rule, Rule::UseIndexes | Rule::UseProjection));
        for note in rules
            .flat_map(|rule| rule.notes)
            .filter(|note| note.verdict == Verdict::Fired && outcome.stats.rows_read < 20)
        {
            fired.extend(KINDS.iter().filter(|kind| note.text.contains(*kind) && !note.text.contains("once")));
        }
    }
    Ok(())
}

const KINDS: &[&str] = &[
    "partition key",
    "primary key",
    "`minmax`",
    "`set`",
    "`bloom`",
    "combination",
    "projection `sorted`",
    "projection `grouped`",
];

#[test]
fn no_index_changes_a_result() {
    let fired = RefCell::new(BTreeSet::new());
    let cases = (select(&[Version::V24_8, Version::V26_12, Version::V26_12][..]), vec(any::<Index>(), 600).no_shrink());
    let outcome = runner(600)
        .run(&cases, |(version, choices)| check(version, &mut Choices(choices.into_iter()), &mut fired.borrow_mut()));
    // The message has the whole script, and the choices say nothing more.
    if let Err(TestError::Fail(message, _) | TestError::Abort(message)) = outcome {
        panic!("{message}");
    }
    assert_eq!(fired.into_inner(), KINDS.iter().copied().collect(), "each kind must have skipped something");
}
