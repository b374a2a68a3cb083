//! The status and the report of `joinscope check` and `joinscope lessons`.

use std::fs;
use std::path::Path;
use std::process::Command;

const LESSON: &str = "---
title: One
summary: Of one.
clickhouse: 26.12
---
```sql three
SELECT * FROM numbers(3)
```

It has {{\"three\" if three.rows == 3}} rows.
";

fn joinscope(folder: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_joinscope")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_falsified_claim_fails_the_check_and_the_build() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    fs::write(folder.join("1-true.md"), LESSON).unwrap();
    let passed = "1-true.md: ok: 0 figures, 1 claim, 0 exercises\n";
    assert_eq!(joinscope(folder, &["check", "1-true.md"]), (Some(0), passed.to_owned()));
    assert_eq!(joinscope(folder, &["lessons", "."]).0, Some(0));
    assert!(folder.join("true.html").is_file() && folder.join("index.html").is_file());

    fs::write(folder.join("2-false.md"), LESSON.replace("numbers(3)", "numbers(4)")).unwrap();
    for arguments in [&["check", "2-false.md", "1-true.md"][..], &["lessons", "."]] {
        let (status, report) = joinscope(folder, arguments);
        assert_eq!(status, Some(1));
        assert!(report.contains("2-false.md:10: ") && report.contains("4 against 3"), "{report}");
    }
    assert_eq!(joinscope(folder, &["check", "absent.md"]).0, Some(1));
}
