//! `mutarena simulate`: steps a state chart.

use std::path::PathBuf;

use super::{print, print_diagnostic};
use crate::Result;
use crate::model::{self, Simulation};

#[derive(clap::Args)]
pub struct Args {
    /// A model file, or a folder of them
    model: PathBuf,
    /// As the model spells them: `open`, `pay(5)`, or `pay(5) [card is valid: false]`
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    /// The class to step, if the model has several charts [default: the whole system]
    #[arg(long, value_name = "CLASS")]
    chart: Option<String>,
    /// Print an array of the active leaf states for the start, and after each event
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let loaded = model::load(std::slice::from_ref(&args.model))?;
    loaded.warnings().for_each(print_diagnostic);
    let mut simulation = Simulation::start(&loaded, args.chart.as_deref())?;
    let width = args.events.iter().map(|event| event.chars().count()).fold("start".len(), usize::max);
    let line = |simulation: &Simulation, event: &str, result: Option<String>| {
        if args.json {
            return print(&format!("{}\n", serde_json::Value::from(simulation.leaves())));
        }
        let parts = [
            simulation.leaves().join(", "),
            simulation.variables().join(", "),
            result.map_or_else(String::new, |it| format!("-> {it}")),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        print(&format!("{event:width$}  {}\n", parts.join("  ")))
    };
    line(&simulation, "start", None)?;
    for event in &args.events {
        let result = simulation.send(event)?;
        line(&simulation, event, result)?;
    }
    Ok(())
}
