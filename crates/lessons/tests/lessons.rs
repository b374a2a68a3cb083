//! A sound lesson passes, each way of spoiling it is reported at its line, and it builds into pages.

use std::fs;
use std::path::PathBuf;

use joinscope_lessons::{Course, Fault, Page, check, confirm, show};
use tempfile::TempDir;

const LESSON: &str = include_str!("sample/01-sides.md");

fn folder_with(text: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("01-sides.md");
    fs::write(folder.path().join("tables.sql"), include_str!("sample/tables.sql")).unwrap();
    fs::write(&path, text).unwrap();
    (folder, path)
}

fn faults(text: &str) -> Vec<Fault> {
    let (_folder, path) = folder_with(text);
    Page::read(&path).map_or_else(|fault| vec![fault], |page| check(&page).faults)
}

#[track_caller]
fn assert_fault(text: &str, at: &str, message: &str) {
    let line = text[..text.find(at).expect(at)].matches('\n').count() + 1;
    let found = faults(text);
    assert!(
        found.iter().any(|it| it.line == line && it.message.contains(message)),
        "no {message:?} at {line}: {found:#?}"
    );
}

#[test]
fn a_sound_lesson_passes() {
    assert_eq!(faults(LESSON), []);
    assert_eq!(faults(&LESSON.replace('\n', "\r\n")), []);
}

#[test]
fn each_way_of_spoiling_a_lesson_is_reported_at_its_line() {
    // What is replaced and by what; then the line of the fault, if it is another, and what is said.
    let spoilers = [
        ("good.result == bad.result", "good.result != bad.result", "", "is false"),
        ("good.result == bad.result", "good.peak", "good.peak", "Expected true or false"),
        ("good.result == bad.result", "good.speed > 1", "", "no `speed`"),
        ("good.result == bad.result", "god.peak > 1", "", "no query named god"),
        ("good.result == bad.result", "good(algoritm=hash).peak > 1", "", "no attribute `algoritm`"),
        ("good.result == bad.result", "good(memory=1).peak > 1", "", "fails with"),
        ("good.result == bad.result", "good(rows=1e6 memory=1MiB).peak > 1", "", "takes `limit`"),
        ("good.result == bad.result", "good.time > 1", "", "only an estimate"),
        ("good.result == bad.result", "good.peak > (1", "", "Expected `)`"),
        ("good.result == bad.result", "good.right_rows == bad.right_rows", "", "Under 24.8: `good.right_rows"),
        ("larger = bad(", "larger = larger(", "larger.param", "in terms of itself"),
        ("larger = bad(", "good = bad(", "", "already has something called good"),
        ("> 100 else \"few\"", "< 100", "", "This is false"),
        ("{{shown.right_rows}}", "2,000", "", "Nothing checks the number 2,000"),
        ("{{shown.right_rows}}", "{{shown}}", "", "not a run"),
        ("Swap them.", "{{1", "", "has no }}"),
        ("::: only 26.12", "::: only 24.8", "The planner {{", "Under 24.8"),
        ("::: only 26.12", "::: only 25.1", "", "not a version"),
        ("::: only 26.12", "::: sometimes", "", "There is no `::: sometimes`"),
        ("Swap them.", "[Next](02-gone.md)", "", "no lesson 02-gone.md"),
        ("step=\"end\"", "step=\"spill\"", "", "has no spill"),
        ("step=\"end\"", "veiw=\"plan\"", "", "no attribute `veiw`"),
        ("step=\"end\"", "memory=\"1\"", "", "fails with"),
        ("step=\"end\"></join-scope>", "step=\"end\">", "", "has no </join-scope>"),
        ("FROM big JOIN small", "FROM big JOIN smal", "queries=", "UNKNOWN_TABLE"),
        ("src: tables.sql", "src: gone.sql", "<join-scope", "cannot read"),
        ("src: tables.sql", "data: tables.sql", "", "but no data"),
        ("clickhouse: 24.8 26.12\n", "", "::: predict", "Only a lesson"),
        ("right_rows == 2000", "right_rows == 3", "::: predict", "Under 24.8: Exactly one option must be right, and 0"),
        ("right_rows == 2000", "right_rows > 3", "::: predict", "Under 26.12: Exactly one option must be right, and 2"),
        ("Only when it runs as written.", "", "::: option bad.right_rows == 2000", "needs an explanation"),
        ("challenge turn", "challenge stored", "", "already has an exercise"),
        ("start.join_bytes / 4", "1", "::: challenge", "solution does not pass"),
        ("start.join_bytes / 4", "1GiB", "::: challenge", "starting query already passes"),
        ("seed=2", "seed=1", "::: challenge", "constants would pass"),
        ("::: second params=\"seed=2\"", "", "::: challenge", "needs a `::: second`"),
        ("::: forbid SETTINGS", "::: forbid using", "::: challenge", "without USING"),
        ("::: goal join_bytes", "::: goal speed", "", "Expected a goal"),
        (".peak > good(", ".peak < good(", "", "is false"),
        (".peak > good(", ".join_bytes > good(", "", "Real ClickHouse does not report"),
        ("n=1000000", "m=1000000", "<!-- check bad", "no parameter named m"),
        ("-->\n:::\n", "-->\n", "::: conclusion", "has no `:::`"),
    ];
    for (sound, spoilt, at, message) in spoilers {
        assert!(LESSON.contains(sound), "{sound}");
        assert_fault(&LESSON.replacen(sound, spoilt, 1), if at.is_empty() { spoilt } else { at }, message);
    }
}

const POST: &str = r#"---
title: Someone's post, with {{ site.tags }} of its own
---
::: tip
It has 3 figures, and {{ page.more }}.
:::

<join-scope id="stock" scenario="families" memory="1"></join-scope>

- <join-scope id="bare" view="result">
  <pre>SELECT 1 &lt; 2,&#10;&#10;'a'</pre>
  </join-scope>

<join-scope id="fenced" src="tables.sql" view="compare">

```sql
SELECT count(*), count(*) FROM big JOIN small USING id
```

</join-scope>

<!-- <join-scope scenario="commented out"></join-scope> -->
`<join-scope scenario="quoted">`

```html
<join-scope scenario="an example"></join-scope>
```

<!-- check stock.error != '' and bare.cell(1, 2) == 'a' and fenced.value == 10 -->
"#;

#[test]
fn any_page_has_its_figures_run_as_they_are_written() {
    let (_folder, path) = folder_with(POST);
    let checked = check(&Page::read(&path).unwrap());
    assert_eq!((checked.faults, checked.figures, checked.claims), (vec![], 3, 1));
    assert_fault(&POST.replace("families", "dynasties"), "id=\"stock\"", "expected one of");
    assert_fault(&POST.replace("SELECT 1", "SELECT one"), "id=\"bare\"", "UNKNOWN_IDENTIFIER");
    assert_fault(&POST.replace("USING id", "USING ib"), "id=\"fenced\"", "UNKNOWN_IDENTIFIER");
    assert_fault(&POST.replace("SELECT 1", "\n\n  SELECT 2*one*3"), "id=\"bare\"", "for emphasis");
    assert_fault(&POST.replace("<!-- check stock.error !=", "<!--\ncheck:\nstock.error =="), "stock.error", "is false");
    assert_fault(&POST.replace("1 &lt; 2", "1<b.x"), "id=\"bare\"", "for a tag");
    assert_fault(&POST.replace("```sql\n", "").replacen("```\n", "", 1), "id=\"fenced\"", "more than SQL");
    assert_fault(&POST.replace("== 10", "== 11"), "<!-- check", "is false");
}

#[test]
fn values_are_written_as_people_read_them() {
    let (_folder, path) = folder_with(LESSON);
    let page = Page::read(&path).unwrap();
    let cases = [
        ("1e6", "1,000,000"),
        ("3MiB / 2", "1.5 MiB"),
        ("3MiB / 2MiB", "1.5"),
        ("1234 / 10", "120"),
        ("percent(1 / 3)", "33%"),
        ("1 - 2 * 3", "−5"),
        ("2s + 500ms", "2.5 s"),
        ("100 ~ 110 and not 100 ~ 120", "true"),
        ("1 > 2 and nothing.peak > 0", "false"),
        ("good.value", "55"),
    ];
    for (expression, written) in cases {
        let shown = &show(&page, &[expression.to_owned()]).values[0].message;
        assert_eq!(shown.split(" (").next().unwrap().rsplit(" = ").next(), Some(written), "{shown}");
    }
}

#[test]
fn a_conclusion_stands_or_falls_by_what_clickhouse_answers() {
    let (_folder, path) = folder_with(LESSON);
    let faults_if_bad_takes = |bytes: u64| {
        let clickhouse = |question: &str| {
            assert!(question.contains(r#""version":"24.8""#) && question.contains(r#""n":"1000000""#), "{question}");
            Ok(format!(r#"{{"peak_bytes": {}}}"#, if question.contains("small JOIN big") { bytes } else { 100 }))
        };
        confirm(&Page::read(&path).unwrap(), &clickhouse).faults.len()
    };
    assert_eq!([101, 100].map(faults_if_bad_takes), [0, 1]);
}

#[test]
fn each_version_is_a_page_with_its_own_numbers_and_a_new_file_joins_the_course() {
    let (folder, path) = folder_with(LESSON);
    let added = folder.path().join("02-more.md");
    fs::write(&added, "---\ntitle: More\nsummary: Of it.\nclickhouse: 26.12\n---\n[Back](01-sides.md#turn)\n").unwrap();
    let course = Course::read(vec![added, path]).unwrap();
    let built = course.build(0);
    assert_eq!(built.faults, []);
    let [old, new] = &built.files[..] else { panic!("it has two versions") };
    assert_eq!([&old.name, &new.name], ["sides.html", "sides.26.12.html"]);
    for (file, stored, swaps) in [(old, "2,000", false), (new, "10", true)] {
        assert!(file.html.contains(&format!(">{stored}</span> rows.</figcaption>")));
        assert_eq!(file.html.contains("The planner swaps them."), swaps);
        for part in
            ["<em>far</em> more", "<code>{{kept}}</code>", "<title>Sides &lt;b&gt;", "rel=\"next\" href=\"more.html\""]
        {
            assert!(file.html.contains(part), "{part}");
        }
    }
    assert!(course.build(1).files[0].html.contains("href=\"sides.html#turn\""));
    assert!(course.index().html.contains("data-lesson=\"sides\" data-exercises=\"stored turn\""));
}
