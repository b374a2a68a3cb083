//! What each index left, in figures and as `EXPLAIN indexes = 1` lists it.

use super::{Index, Indexes, Question, Verdicts};
use crate::error::Result;
use crate::plan::ColumnNames;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub parts: usize,
    pub granules: usize,
}

impl Tally {
    /// What is left once this many questions have been asked.
    fn after(asked: usize, parts: &[Verdicts]) -> Self {
        let left = parts.iter().map(|part| part.iter().filter(|by| by.is_none_or(|by| by >= asked)).count());
        left.fold(Self::default(), |all, left| Self { parts: all.parts + left.min(1), granules: all.granules + left })
    }
}

impl Indexes<'_> {
    /// What there is before each question, and after the last.
    pub fn tallies(&self) -> Result<Vec<Tally>> {
        let parts = self.table.parts.iter().map(|part| self.verdicts(part)).collect::<Result<Vec<_>>>()?;
        Ok((0..=self.questions.len()).map(|asked| Tally::after(asked, &parts)).collect())
    }

    /// What is read in the end, if FINAL adds to what the indexes left.
    pub fn tally_with_overlaps(&self) -> Result<Option<Tally>> {
        self.keeps_overlaps.then(|| Ok(Tally::after(usize::MAX, self.with_overlaps()?))).transpose()
    }

    pub fn explained(&self) -> Result<Vec<String>> {
        let (names, tallies) = (ColumnNames::of_table(self.table), self.tallies()?);
        let mut lines = Vec::new();
        let mut add = |heading: &str, details: Vec<String>, before: Tally, after: Tally| {
            let parts = format!("Parts: {}/{}", after.parts, before.parts);
            let granules = format!("Granules: {}/{}", after.granules, before.granules);
            lines.push(format!("  {heading}"));
            lines.extend(details.into_iter().chain([parts, granules]).map(|line| format!("    {line}")));
        };
        for (question, tallies) in self.questions.iter().zip(tallies.windows(2)) {
            if question.is_useful() || !question.index.is_skip() {
                let (heading, details) = described(question, &names);
                add(heading, details, tallies[0], tallies[1]);
            }
        }
        if let Some(read) = self.tally_with_overlaps()? {
            let why = "Description: FINAL also reads the granules that can hold other versions of these rows";
            add("PrimaryKeyExpand", vec![why.to_owned()], tallies[self.questions.len()], read);
        }
        lines.splice(..0, (!lines.is_empty()).then(|| "Indexes:".to_owned()));
        Ok(lines)
    }
}

fn described(question: &Question, names: &ColumnNames) -> (&'static str, Vec<String>) {
    let keys: Vec<_> =
        question.used_columns().iter().map(|&key| format!("  {}", names.text(&question.columns[key]))).collect();
    let keys = (!keys.is_empty()).then(|| "Keys:".to_owned()).into_iter().chain(keys).collect();
    let (heading, mut details): (_, Vec<_>) = match question.index {
        Index::MinMax => ("MinMax", keys),
        Index::Partition => ("Partition", keys),
        Index::Primary => ("PrimaryKey", keys),
        Index::Skip(index) => {
            let description = format!("Description: {} GRANULARITY {}", index.type_name, index.granularity);
            ("Skip", vec![format!("Name: {}", index.name), description])
        }
        Index::Combined => ("Skip", vec!["Name: <Combined skip indexes>".to_owned()]),
    };
    let condition = if question.is_useful() { names.conjunction(&question.used) } else { "true".to_owned() };
    details.push(format!("Condition: {condition}"));
    (heading, details)
}
