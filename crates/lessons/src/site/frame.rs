//! What every page of the course has around it.

use joinscope_trace::figure::escape;

/// `tools` goes at the end of the header.
pub(super) fn html(title: &str, description: &str, tools: &str, main: &str) -> String {
    let (title, description) = (escape(title), escape(description));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="description" content="{description}">
<title>{title} · Joinscope</title>
<link rel="icon" href="../icon.svg">
<link rel="stylesheet" href="../lessons.css">
<link rel="modulepreload" href="../joinscope.js">
<script type="module" src="../lessons.js"></script>
</head>
<body>
<header class="banner">
<nav aria-label="Site"><a class="brand" href="../index.html">Joinscope</a><a href="index.html">Course</a><a class="roomy" href="../playground.html">Playground</a></nav>
{tools}
</header>
{main}
</body>
</html>
"#
    )
}
