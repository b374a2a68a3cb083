use joinscope_trace::Algorithm;

/// A script to start from.
pub struct Dataset {
    /// Its file in `static/scenarios`, which is what the `scenario` attribute takes.
    pub name: &'static str,
    pub title: &'static str,
    pub script: &'static str,
    /// `None` leaves it to ClickHouse. In a stock script, GROUP BY is then watched ahead of any join.
    pub algorithm: Option<Algorithm>,
    /// Whether it opens with a memory limit low enough to spill.
    pub is_limited: bool,
}

/// The dataset that the form of My tables writes.
pub const MY_TABLES: usize = DATASETS.len() - 2;

/// The page opens on the first. The last is for any other script.
pub const DATASETS: [Dataset; 7] = [
    Dataset {
        name: "families",
        title: "Families, with short keys",
        script: include_str!("../../../static/scenarios/families.sql"),
        algorithm: Some(Algorithm::GraceHash),
        is_limited: true,
    },
    Dataset {
        name: "parent_child",
        title: "Parents and children, with tags",
        script: include_str!("../../../static/scenarios/parent_child.sql"),
        algorithm: Some(Algorithm::Hash),
        is_limited: false,
    },
    Dataset {
        name: "trips",
        title: "Trips, for GROUP BY",
        script: include_str!("../../../static/scenarios/trips.sql"),
        algorithm: None,
        is_limited: false,
    },
    Dataset {
        name: "clicks",
        title: "Clicks, for sort keys and indexes",
        script: include_str!("../../../static/scenarios/clicks.sql"),
        algorithm: Some(Algorithm::Hash),
        is_limited: false,
    },
    Dataset {
        name: "materialized_view",
        title: "Orders, for views and FINAL",
        script: include_str!("../../../static/scenarios/materialized_view.sql"),
        algorithm: Some(Algorithm::Hash),
        is_limited: false,
    },
    Dataset { name: "my_tables", title: "My tables", script: "", algorithm: None, is_limited: false },
    Dataset { name: "", title: "Your own script", script: "", algorithm: Some(Algorithm::Hash), is_limited: false },
];
