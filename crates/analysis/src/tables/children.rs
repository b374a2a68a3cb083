//! Which parent each row of a child belongs to: children per parent, skew, orphans and NULL keys.

use joinscope_trace::tables::Section;
use joinscope_trace::units;

use super::counts::{Count, per_parent_id, read_per_parent};
use super::form::{Question, decimal, identifier};
use super::keys::{Key, Keys, Member};
use super::kind::Kind;
use super::shares::NULL_SHARE;
use super::tokens::name_sql;
use super::usage::Condition;
use super::values::choice;
use super::writer::Writer;

/// Multiplying by a prime, modulo the number of rows, shuffles them.
const PRIMES: [u64; 8] =
    [618_034_003, 414_213_563, 732_050_827, 236_067_991, 645_751_361, 316_624_801, 605_551_307, 123_105_641];
/// Where the query has a use for unmatched rows, these shares of the children and of the parents are guessed to be so.
const ORPHANS: f64 = 0.05;
const CHILDLESS: f64 = 0.2;
/// A filter on the key that keeps less than this keeps the rows of so many parents, at any size.
const MIN_FIXED_SHARE: f64 = 0.001;

const EXPLANATION: &str = "    \
    -- For each key the rows are shuffled (_rank), and each picks its parent's number (_row). The last ones (_tail)
    -- are NULL keys, orphans and the hot key. The first give each parent a child, and the rest fall at random.
";

/// A column that another key has settled: its index, and the period of that among the parent's rows.
type Slot = (String, String);

impl Writer<'_> {
    /// Gives the alias of the parent's row number, and the test for a NULL key.
    #[allow(clippy::too_many_arguments, reason = "each is a fact about the key that only the caller knows")]
    pub(super) fn pick_parent(
        &mut self,
        keys: &Keys,
        key: &Key,
        child: &Member,
        parents: &Count,
        slot: Option<Slot>,
        leading: Option<&(Vec<Condition>, u64)>,
        is_nullable: bool,
    ) -> (String, Option<String>) {
        let (rows, source) = (self.counts.tables[child.table].clone(), &self.keys_counted(keys, key, child));
        let first_field = self.form.fields.len();
        let mut ask = |label: &str, counted: &str, guess: f64| {
            let id = format!("{}: {}", child.label, label.to_lowercase());
            self.form.measure(&id, &format!("round(100 * {counted} / sum(_rows), 4)"), source);
            self.form.share(Question { id, section: Section::Joins, subject: key.subject(child), label }, guess)
        };
        let capacity = key.domains.iter().map(|&it| keys.domains[it].column.kind.capacity(u64::from(u8::MAX))).max();
        let spare = capacity.unwrap_or(0).saturating_sub(parents.full);
        let skew = (slot.is_none() && !child.is_unique).then(|| ask("Skew %", "maxIf(_rows, _has_parent)", 0.0));
        let guess = if child.keeps_unmatched { ORPHANS } else { 0.0 };
        let orphans = (key.parent.is_some() && spare > 0)
            .then(|| ask("Orphans %", "sumIf(_rows, NOT _has_parent AND NOT _is_null)", guess));
        let nulls = is_nullable.then(|| ask("NULL %", "sumIf(_rows, _is_null)", NULL_SHARE));
        let matched = 1.0 - orphans.unwrap_or(0.0) - nulls.unwrap_or(0.0);
        let filter = leading.and_then(|(conditions, count)| {
            // A filter on the parent's key keeps the same children as it would on theirs.
            let (own, kind) = (child.columns[0], |id| std::mem::discriminant(&self.schema.column(id).kind));
            let alike = conditions.iter().find(|it| it.column == own).or(conditions.first());
            let alike = alike.filter(|it| kind(it.column) == kind(own) && *count < parents.full)?;
            let condition = &Condition { column: own, ..alike.clone() };
            let natural = (*count as f64 / parents.full as f64).min(matched - skew.unwrap_or(0.0)).max(0.0);
            let is_answered = self.form.answer(&self.filter_id(condition)).is_some();
            let (share, sql) = self.ask_filter(condition, natural);
            (is_answered || natural >= MIN_FIXED_SHARE).then_some((share, sql, *count))
        });
        if matched - skew.unwrap_or(0.0) - filter.as_ref().map_or(0.0, |filter| filter.0) < -1e-9 {
            let mut own = self.form.fields[first_field..].iter().map(|field| field.id.clone());
            let id = own.rfind(|id| self.form.answer(id).is_some()).unwrap_or_default();
            self.form.complain(&id, "Together with the key's other shares, this is over 100%.".to_owned());
        }
        let mut used = self.parents_used(key, child, parents, matched.max(0.0), source, first_field);
        if let Some((_, period)) = &slot {
            used = format!("greatest({used} - {used} % {period}, {period})");
        }

        self.salt += 1;
        let mut name = identifier(&self.schema.column(child.columns[child.columns.len() - 1]).name);
        if self.with[child.table].contains(&format!(" {name}_rank")) {
            name += &self.salt.to_string();
        }
        let [rank, tail, row] = ["rank", "tail", "row"].map(|ending| format!("{name}_{ending}"));
        let random = format!("cityHash64(number, {})", self.salt);
        // The special rows are taken from the end of the shuffled ones, each kind before the last.
        let mut shares = Vec::new();
        let mut from_the_end = |share: &str| {
            shares.push(share.to_owned());
            format!("{tail} < {}", shares.join(" + "))
        };
        let null_test = nulls.filter(|&share| share > 0.0).map(|share| from_the_end(&decimal(share)));
        let mut moving = |what: &str, share| {
            let name = format!("{}_{name}_{}", self.schema.tables[child.table].label, what.to_lowercase());
            self.form.moving_share(Section::Joins, &name, &format!("{what} of {}", child.label), share)
        };
        let (mut branches, first) = (Vec::new(), filter.as_ref().map_or(0, |filter| filter.2));
        if let Some(share) = orphans {
            let beyond = slot.as_ref().map_or(parents.sql.clone(), |(_, period)| format!("{} + {period}", parents.sql));
            let spread =
                if spare < parents.full { format!("least({}, {spare})", parents.sql) } else { parents.sql.clone() };
            branches.push(format!("{}, {beyond} + {random} % {spread}", from_the_end(&moving("Orphans", share))));
        }
        if let Some(share) = skew {
            branches.push(format!("{}, {first}", from_the_end(&moving("Skew", share))));
        }
        let otherwise = match &filter {
            Some((_, share, count)) => {
                branches.push(format!("{}, {random} % {count}", from_the_end(share)));
                branches.push(format!("{rank} + {count} < {used}, {rank} + {count}"));
                format!("{count} + {random} % toUInt64(greatest(toInt64({used}) - {count}, 1))")
            }
            None => {
                branches.push(format!("{rank} < {used}, {rank}"));
                if used == parents.sql { format!("{random} % {used}") } else { format!("{random} % toUInt64({used})") }
            }
        };
        let with = &mut self.with[child.table];
        if with.is_empty() {
            *with += EXPLANATION;
        }
        *with += &format!("    number * {} % {} AS {rank},\n", PRIMES[self.salt % PRIMES.len()], rows.sql);
        *with += &format!("    1 - ({rank} + 0.5) / {} AS {tail},\n", rows.sql);
        match slot {
            None => *with += &format!("    {} AS {row},\n", choice(&branches, &otherwise)),
            Some((index, period)) => {
                *with += &format!("    {} AS {name}_near,\n", choice(&branches, &otherwise));
                *with += &format!("    intDiv({name}_near, {period}) * {period} + {index} AS {row},\n");
            }
        }
        (row, null_test)
    }

    /// How many parents have children, as SQL. The field for that goes at `field_place`.
    fn parents_used(
        &mut self,
        key: &Key,
        child: &Member,
        parents: &Count,
        matched: f64,
        source: &str,
        field_place: usize,
    ) -> String {
        let wants_childless = key.members.iter().any(|other| other.keeps_unmatched && other.columns != child.columns);
        let (rows, id) = (&self.counts.tables[child.table], per_parent_id(child));
        let children = rows.full as f64 * matched;
        let least = (children / parents.full as f64).max(1.0);
        let guess = (children / parents.full as f64 / if wants_childless { 1.0 - CHILDLESS } else { 1.0 }).max(1.0);
        let shown = |each: f64| {
            if each < 1000.0 { decimal((each * 100.0).round() / 100.0) } else { units::count(each.round() as u64) }
        };
        self.form.measure(&id, "round(sumIf(_rows, _has_parent) / countIf(_has_parent), 2)", source);
        let label = if key.parent.is_some() { "Children per parent" } else { "Rows per key" };
        let question = Question { id: id.clone(), section: Section::Joins, subject: key.subject(child), label };
        let answer = read_per_parent(&self.form.text(question, shown(guess)));
        self.form.fields[field_place..].rotate_right(1);
        let each = match answer {
            _ if self.form.answer(&id).is_none() => guess,
            Some(each) if each >= least * 0.98 => each.max(least),
            _ => {
                let problem = format!("With these counts it is at least {}. Raise it, or change them.", shown(least));
                self.form.complain(&id, problem);
                guess
            }
        };
        let share = children / each / parents.full as f64;
        // Written from the smaller table's rows, it holds when the two are scaled apart.
        match rows.full > parents.full {
            _ if share > 0.9999 || (each == 1.0 && rows.full <= parents.full) => parents.sql.clone(),
            true => format!("ceil({} * {})", parents.sql, decimal(share.max(1e-6))),
            false => format!("least({}, ceil({} * {}))", parents.sql, rows.sql, decimal((matched / each).max(1e-6))),
        }
    }

    /// A subquery with a row for each of the child's keys.
    fn keys_counted(&self, keys: &Keys, key: &Key, child: &Member) -> String {
        let columns = self.key_sql(keys, key, child);
        let is_null = columns.iter().map(|column| format!("isNull({column})")).collect::<Vec<_>>().join(" OR ");
        let has_parent = key.parent().map_or("NOT _is_null".to_owned(), |parent| {
            let own = self.key_sql(keys, key, parent).join(", ");
            format!("ifNull(({}) IN (SELECT {own} FROM {}), 0)", columns.join(", "), self.sources[parent.table])
        });
        format!(
            "(\n    SELECT count() AS _rows, {is_null} AS _is_null,\n        {has_parent} AS _has_parent\n    FROM {}\n    GROUP BY {}\n)",
            self.sources[child.table],
            columns.join(", ")
        )
    }

    /// The member's columns, in the form in which they equal the others'.
    pub(super) fn key_sql(&self, keys: &Keys, key: &Key, member: &Member) -> Vec<String> {
        let column = |(&id, &domain): (_, &usize)| {
            let (column, domain) = (self.schema.column(id), &keys.domains[domain]);
            let has_text = domain.columns.iter().any(|&other| self.schema.column(other).kind == Kind::Text(None));
            match (&domain.column.kind, &column.kind) {
                (Kind::Date, Kind::Time) => format!("toDate({})", name_sql(&column.name)),
                (_, kind) if has_text && *kind != Kind::Text(None) => format!("toString({})", name_sql(&column.name)),
                _ => name_sql(&column.name),
            }
        };
        member.columns.iter().zip(&key.domains).map(column).collect()
    }
}
