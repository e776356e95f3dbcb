//! The texts that the model's topics stand for.

use crate::{Entry, Link};

fn description(topic: usize) -> &'static str {
    ["Daily weather maps", "Learning Rust by doing"][topic]
}

fn keyword(topic: usize) -> &'static str {
    ["weather", "RUST"][topic]
}

fn entry(category: usize, topic: usize) -> Entry {
    Entry { name: "Example".into(), url: "https://example.org".into(), description: description(topic).into(), category }
}

fn links(count: usize) -> Vec<Link> {
    (1..=count).map(|id| Link { id, entry: entry(0, 0) }).collect()
}
