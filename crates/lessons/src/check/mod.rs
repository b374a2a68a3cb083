//! Runs all that a page shows or claims, under each of its versions.

mod figure;

use joinscope_trace::Version;

use self::figure::check_figure;
use crate::edition::{Edition, Task};
use crate::expression::{Value, parse_definition};
use crate::fields::Field;
use crate::lab::{Lab, Run};
use crate::markdown::{self, Block, Content, Element, Kind, Piece, check_names};
use crate::scope::{Reader, Scope, merged};
use crate::{Fault, Page};

const EMPHASIS: &str = "Markdown takes a * or _ in this figure for emphasis. Put its SQL in a fenced block.";

/// The counts are of one version, whichever has the most.
#[derive(Debug, Default)]
pub struct Checked {
    pub faults: Vec<Fault>,
    /// Each number and claim with its value.
    pub values: Vec<Fault>,
    pub figures: usize,
    pub claims: usize,
    pub exercises: usize,
}

impl Checked {
    /// Runs `work` on each edition.
    pub(crate) fn of(page: &Page, work: &dyn Fn(&mut Edition, Option<Version>)) -> Self {
        let (lab, mut checked) = (Lab::new(page.folder()), Self::default());
        let (mut faults, mut values) = (Vec::new(), Vec::new());
        for version in page.versions() {
            page.with_edition(version, &lab, |mut edition| {
                work(&mut edition, version);
                let is_figure = |piece: &&Piece| matches!(piece.content, Content::Figure { .. });
                checked.figures =
                    checked.figures.max(markdown::all(edition.pieces).into_iter().filter(is_figure).count());
                checked.claims = checked.claims.max(edition.values.len());
                checked.exercises = checked.exercises.max(edition.exercises.len());
                faults.push((version, edition.faults.0));
                values.push((
                    version,
                    edition.values.into_iter().map(|(line, message)| Fault { line, message }).collect(),
                ));
            });
        }
        Self { faults: by_line(&faults), values: by_line(&values), ..checked }
    }
}

/// What holds under every version is said once.
pub(crate) fn by_line(editions: &[(Option<Version>, Vec<Fault>)]) -> Vec<Fault> {
    let mut all = Vec::new();
    for (version, faults) in editions {
        all.extend(faults.iter().map(|fault| match version {
            Some(version) if editions.iter().any(|(_, others)| !others.contains(fault)) => {
                Fault { line: fault.line, message: format!("Under {version}: {}", fault.message) }
            }
            _ => fault.clone(),
        }));
    }
    all.sort();
    all.dedup();
    all
}

pub fn check(page: &Page) -> Checked {
    Checked::of(page, &|edition, version| {
        if version.is_some() {
            edition.write(false);
        }
        edition.check_pieces(edition.pieces, version.is_some());
        for task in std::mem::take(&mut edition.tasks) {
            edition.faults.unless(task.line, check_task(&task, edition.scope.lab));
        }
        if edition.faults.0.is_empty() {
            for (line, name) in edition.scope.unused_queries() {
                let error = edition.scope.evaluate(&format!("{name}.rows"));
                edition.faults.unless(line, error);
            }
        }
    })
}

/// The values of these expressions on the page.
pub fn show(page: &Page, expressions: &[String]) -> Checked {
    Checked::of(page, &|edition, _| {
        for (text, place) in expressions.iter().zip(1..) {
            if let Some(evaluated) = edition.faults.unless(1, edition.scope.evaluate(text)) {
                edition.values.push((place, format!("{text} = {}{}", evaluated.value, evaluated.evidence())));
            }
        }
    })
}

/// The claims of a conclusion, with their lines.
pub(crate) fn claims(conclusion: &Block) -> impl Iterator<Item = (usize, &str)> {
    markdown::all(&conclusion.body).into_iter().filter_map(|piece| match &piece.content {
        Content::Check(text) if parse_definition(text).is_none() => Some((piece.line, text.as_str())),
        _ => None,
    })
}

/// The run as a real server would make it.
pub(crate) fn on_clickhouse(field: &Field, mut run: Element, scope: &Scope) -> Result<Run, String> {
    if !field.is_known_of_real_clickhouse() {
        return Err("Real ClickHouse does not report that field, so a conclusion cannot rest on it.".to_owned());
    }
    run.attributes.insert("sizes".to_owned(), "real".to_owned());
    scope.resolve(&run)
}

impl Edition<'_> {
    fn check_pieces(&mut self, pieces: &[Piece], is_lesson: bool) {
        for &Piece { line, ref content } in pieces {
            match content {
                Content::Check(text) if parse_definition(text).is_none() => {
                    self.claim(line, text, &|scope, field, run| field.of(&scope.resolve(&run)?, scope.lab));
                }
                Content::Figure { element, has_emphasis, .. } => {
                    let element = self.scope.with_its_query(element, line);
                    let checked = self
                        .scope
                        .resolve(&element)
                        .and_then(|run| check_figure(&element, &run, self.scope.lab, is_lesson));
                    let checked =
                        checked.map_err(|fault| if *has_emphasis { format!("{fault} ({EMPHASIS})") } else { fault });
                    self.faults.unless(line, check_names(&element.attributes).and(checked));
                }
                Content::Block(block) if block.kind == Kind::Conclusion => self.check_conclusion(block),
                Content::Block(block) => {
                    self.enter(block);
                    [block]
                        .into_iter()
                        .chain(&block.sections)
                        .for_each(|each| self.check_pieces(&each.body, is_lesson));
                }
                _ => {}
            }
        }
    }

    fn check_conclusion(&mut self, block: &Block) {
        let attributes = Element::attributes_of(&block.argument);
        for (line, text) in claims(block) {
            self.claim(line, text, &|scope, field, run| {
                // The oracle adds them, and is seldom run.
                check_names(&attributes)?;
                scope.resolve(&Element { attributes: merged(run.attributes.clone(), &attributes), ..run.clone() })?;
                field.of(&on_clickhouse(field, run, scope)?, scope.lab)
            });
        }
        if claims(block).next().is_none() {
            self.faults.add(block.line, "A conclusion needs a `check` comment with its claims.");
        }
        for piece in block.body.iter().filter(|piece| matches!(piece.content, Content::Figure { .. })) {
            self.check_pieces(std::slice::from_ref(piece), true);
        }
    }

    pub(crate) fn claim(
        &mut self,
        line: usize,
        text: &str,
        read: &dyn Fn(&Scope, &Field, Element) -> Result<Value, String>,
    ) {
        let reader: Reader = &|field, run| read(&self.scope, field, run);
        let judged = self.scope.evaluate_with(text, reader).and_then(|evaluated| {
            let evidence = evaluated.evidence();
            match evaluated.value.truth()? {
                true => Ok(format!("{text} holds{evidence}")),
                false => Err(format!("`{text}` is false{evidence}.")),
            }
        });
        self.values.extend(self.faults.unless(line, judged).map(|verdict| (line, verdict)));
    }
}

fn check_task(Task { challenge, start, .. }: &Task, lab: &Lab) -> Result<(), String> {
    if let Some(fault) = lab.grade(challenge, &challenge.datasets[0].query).fault() {
        return Err(format!("The solution does not pass. {fault}"));
    }
    let grade = lab.grade(challenge, start);
    if grade.trials.first().is_some_and(|trial| trial.passes()) {
        return Err("The starting query already passes.".to_owned());
    }
    let [first, second] =
        [0, 1].map(|place| lab.observe(&challenge.datasets[place]).as_ref().as_ref().ok().map(|it| it.digest));
    if first == second {
        return Err("The solution gives the same rows on both datasets, so constants would pass.".to_owned());
    }
    Ok(())
}
