//! Runs what a page's elements describe, each only once.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures::executor::block_on;
use include_dir::{Dir, include_dir};
use joinscope_analysis::{Observation, Workbench, describe};
use joinscope_engine::{Host, PlainHost};
use joinscope_trace::Version;
use joinscope_trace::compare::{Compare, Comparison, Scale};
use joinscope_trace::estimate::Estimate;
use joinscope_trace::figure::{Figure, Source};
use joinscope_trace::lesson::{Challenge, Grade};
use joinscope_trace::protocol::{Problem, Scenario, Text, Values, Watch, Watched};

use crate::markdown::Element;

static SCENARIOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../static/scenarios");

/// A page may ask for any number of datasets.
const KEPT_BENCHES: usize = 8;

pub(crate) struct Lab {
    folder: PathBuf,
    benches: Memo<(String, Values, Version), Workbench>,
    observations: Memo<Watch, Result<Observation, String>>,
    recordings: Memo<Watch, Watched>,
    comparisons: Memo<Compare, Comparison>,
    estimates: Memo<(Watch, Scale), Result<Estimate, String>>,
}

/// What an element asks the engine for.
pub(crate) struct Run {
    pub figure: Figure,
    pub scenario: Scenario,
    pub watch: Watch,
}

struct Memo<K, V>(RefCell<Vec<(K, Rc<V>)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> Rc<V> {
        let known = self.0.borrow().iter().find(|(known, _)| *known == key).map(|(_, value)| value.clone());
        known.unwrap_or_else(|| {
            let value = Rc::new(make());
            self.0.borrow_mut().push((key, value.clone()));
            value
        })
    }
}

fn host() -> Rc<dyn Host> {
    Rc::new(PlainHost)
}

pub(crate) fn explain(problem: &Problem) -> String {
    let place = if problem.text == Text::Setup { "The script" } else { "The query" };
    format!("{place} fails with {}: {}", problem.error, problem.message)
}

impl Lab {
    /// `folder` holds the page.
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            benches: Memo::default(),
            observations: Memo::default(),
            recordings: Memo::default(),
            comparisons: Memo::default(),
            estimates: Memo::default(),
        }
    }

    pub fn resolve(&self, element: &Element) -> Result<Run, String> {
        let Element { attributes, blocks } = element.clone();
        let file = self.file(&attributes)?;
        let source = Source::of_element(attributes, file, blocks)?;
        let figure = Figure::parse(&source.attributes)?;
        let scenario = source.scenario(describe(&source.script));
        Ok(Run { watch: source.watch(&figure, &scenario)?, figure, scenario })
    }

    fn file(&self, attributes: &Values) -> Result<Option<String>, String> {
        let given = |name| attributes.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
        match (given("src"), given("scenario")) {
            (Some(src), _) => self.script(src).map(Some),
            (None, Some(name)) => self.scenario(name).map(Some),
            (None, None) => Ok(None),
        }
    }

    fn script(&self, src: &str) -> Result<String, String> {
        if src.contains("://") || src.starts_with("//") {
            return Err(format!("src=\"{src}\": only a file beside the page can be checked."));
        }
        // The root of the author's site is one of the folders above the page.
        let from_root = src.strip_prefix('/').and_then(|rest| {
            let folder = std::path::absolute(self.folder.join(".")).ok()?;
            folder.ancestors().map(|root| root.join(rest)).find(|path| path.is_file())
        });
        let path = from_root.unwrap_or_else(|| self.folder.join(src.trim_start_matches('/')));
        std::fs::read_to_string(&path)
            .map_err(|error| format!("src=\"{src}\": cannot read {}: {error}.", path.display()))
    }

    /// A copy of the site may have scenarios of its own.
    fn scenario(&self, name: &str) -> Result<String, String> {
        let file = format!("{}.sql", name.to_lowercase());
        let built_in = || Some(SCENARIOS.get_file(&file)?.contents_utf8()?.to_owned());
        std::fs::read_to_string(self.folder.join("../scenarios").join(&file)).ok().or_else(built_in).ok_or_else(|| {
            let names: Vec<_> = SCENARIOS.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
            format!("scenario=\"{name}\": expected one of {}.", names.join(", "))
        })
    }

    fn bench(&self, watch: &Watch) -> Rc<Workbench> {
        let bench = self.benches.get((watch.setup.clone(), watch.params.clone(), watch.version), Workbench::default);
        if self.benches.0.borrow().len() > KEPT_BENCHES {
            self.benches.0.borrow_mut().remove(0);
        }
        bench
    }

    pub fn observe(&self, watch: &Watch) -> Rc<Result<Observation, String>> {
        self.observations.get(watch.clone(), || {
            block_on(self.bench(watch).observe(watch, host(), &|_| {})).map_err(|problem| explain(&problem))
        })
    }

    pub fn record(&self, watch: &Watch) -> Rc<Watched> {
        self.recordings.get(watch.clone(), || block_on(self.bench(watch).watch(watch, host(), &|_| {})))
    }

    pub fn compare(&self, run: &Run) -> Rc<Comparison> {
        let request = run.figure.comparing.request(run.watch.clone(), &run.scenario);
        self.comparisons.get(request.clone(), || block_on(self.bench(&run.watch).compare_untimed(&request, host())))
    }

    pub fn estimate(&self, watch: &Watch, scale: Scale) -> Rc<Result<Estimate, String>> {
        self.estimates.get((watch.clone(), scale), || {
            block_on(self.bench(watch).estimate(watch, scale, host(), &|_| {})).map_err(|problem| explain(&problem))
        })
    }

    pub fn grade(&self, challenge: &Challenge, answer: &str) -> Grade {
        let on = |dataset: &Watch| {
            let one = Challenge { datasets: vec![dataset.clone()], ..challenge.clone() };
            block_on(self.bench(dataset).grade(&one, answer, host(), &|_| {})).trials
        };
        // Each dataset has a bench, so that its tables are built once.
        Grade { trials: challenge.datasets.iter().flat_map(on).collect() }
    }
}
