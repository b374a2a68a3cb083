use joinscope_sql::ast::{JoinKind, Statement, Strictness};
use joinscope_sql::{Script, SyntaxError, SyntaxErrorKind, parse_expression};

fn parse(text: &str) -> Result<Statement, SyntaxError> {
    Script::parse(text).statements.remove(0).statement
}

fn error_at(text: &str) -> (SyntaxErrorKind, &str) {
    let error = parse(text).unwrap_err();
    (error.kind, error.span.of(text))
}

#[test]
fn operators_become_calls_with_clickhouse_precedence() {
    for (text, calls) in [
        ("1 + 2 * -x % 4", "plus(1, modulo(multiply(2, negate(x)), 4))"),
        ("NOT a = b OR c AND d AND e", "or(not(equals(a, b)), and(c, d, e))"),
        ("a BETWEEN 1 AND 2 AND b IS NOT NULL", "and(and(greaterOrEquals(a, 1), lessOrEquals(a, 2)), isNotNull(b))"),
        ("a - 1 < -1 ? [1][1] : (1, 'x')", "if(less(minus(a, 1), -1), arrayElement([1], 1), (1, 'x'))"),
        ("arrayMap((x, y) -> x || y, t.a, b)", "arrayMap(lambda(tuple(x, y), concat(x, y)), t.a, b)"),
        ("{n:UInt64}::Nullable(Int8) NOT IN (0x10)", "notIn(CAST({n:UInt64}, 'Nullable(Int8)'), 16)"),
    ] {
        assert_eq!(parse_expression(text).unwrap().to_string(), calls);
    }
}

#[test]
fn join_keywords_are_never_taken_for_an_alias() {
    for (operator, kind, strictness) in [
        ("JOIN", JoinKind::Inner, None),
        ("ANY LEFT JOIN", JoinKind::Left, Some(Strictness::Any)),
        ("left any outer join", JoinKind::Left, Some(Strictness::Any)),
        ("GLOBAL ALL INNER JOIN", JoinKind::Inner, Some(Strictness::All)),
        ("SEMI JOIN", JoinKind::Left, Some(Strictness::Semi)),
        ("RIGHT ANTI JOIN", JoinKind::Right, Some(Strictness::Anti)),
        ("ASOF JOIN", JoinKind::Inner, Some(Strictness::Asof)),
    ] {
        let text = format!("SELECT * FROM a {operator} b USING k");
        let Ok(Statement::Query(query)) = parse(&text) else { panic!("{text}") };
        let from = query.selects[0].from.as_ref().unwrap();
        let join = &from.joins[0];
        assert_eq!((&from.first.alias, join.kind, join.strictness), (&None, kind, strictness));
        assert_eq!(join.operator.of(&text), operator);
    }
}

#[test]
fn errors_point_at_their_cause() {
    use SyntaxErrorKind::{Invalid, Unsupported};
    assert_eq!(error_at("SELECT 'é', * FROM t SAMPLE 1"), (Unsupported, "SAMPLE"));
    assert_eq!(error_at("SELECT 1\r\nFROM a INNER SEMI JOIN b USING k"), (Invalid, "INNER SEMI JOIN"));
    assert_eq!(error_at("SELECT ‘a'b'"), (Invalid, "‘"));
    assert_eq!(error_at("SELECT 1 + FROM t"), (Invalid, "FROM"));
    assert_eq!(error_at("SELECT 1, 'open"), (Invalid, "'open"));
}

#[test]
fn each_clause_knows_its_text() {
    let text =
        "SELECT DISTINCT a FROM t PREWHERE b WHERE c GROUP BY a, d HAVING e ORDER BY a DESC LIMIT 1 BY d LIMIT 2, 3";
    let Ok(Statement::Query(query)) = parse(text) else { panic!("{text}") };
    let (spans, by) = (query.selects[0].spans, query.selects[0].limit_by.as_ref().unwrap().span);
    assert_eq!(
        [spans.distinct, spans.prewhere, spans.filter, spans.group_by, spans.having, spans.order_by, by, spans.limit]
            .map(|span| span.of(text)),
        [
            "DISTINCT",
            "PREWHERE b",
            "WHERE c",
            "GROUP BY a, d",
            "HAVING e",
            "ORDER BY a DESC",
            "LIMIT 1 BY d",
            "LIMIT 2, 3"
        ]
    );
}

#[test]
fn a_bad_statement_leaves_the_others() {
    let script = Script::parse("\u{feff}SELECT ';';\r\n-- name: broken\r\nSELEC 2;;\n-- name: last\rselect\u{a0}3");
    let seen: Vec<_> = script.statements.iter().map(|item| (item.name.as_deref(), item.statement.is_ok())).collect();
    assert_eq!(seen, [(None, true), (Some("broken"), false), (Some("last"), true)]);
}

#[test]
fn depth_is_bounded_and_width_is_not() {
    let many = 100_000;
    assert_eq!(error_at(&format!("SELECT {}1{}", "(".repeat(many), ")".repeat(many))).0, SyntaxErrorKind::TooDeep);
    assert_eq!(error_at(&format!("SELECT 1{}", " + 1".repeat(many))).0, SyntaxErrorKind::TooDeep);
    assert_eq!(parse_expression(&format!("a{}", " OR a".repeat(many))).unwrap().children().len(), many + 1);
}
