//! State graphs against the reference, and the explanation and the page of random checks.

use std::collections::BTreeSet;

use crate::compose;
use crate::refinement::Options;
use crate::report::graph::{GraphFormat, state_graph};
use crate::report::html::{self, ModuleOutline};
use crate::report::{Check, Finding, Report, explain};
use crate::schedule::{Monitor, Progress};
use refine_lang::model::{Class, Value};

use crate::differential::agreement::each_relation;
use crate::differential::generator::any_pair;
use crate::differential::harness::{Tally, ensure, for_all_pairs};

#[test]
fn a_state_graph_has_the_states_and_rounds_of_the_reference() {
    for_all_pairs(any_pair, |subject| {
        let (module, reference) = (&subject.imp, &subject.reference.imp);
        let latched = module.latched();
        let view = |state: usize| -> Vec<Value> {
            let values = reference.states()[state].iter().zip(&latched);
            values.filter(|(_, is_latched)| **is_latched).map(|(value, _)| *value).collect()
        };
        let issues = |state: usize| {
            let mut values = reference.states()[state].iter().zip(&module.vars);
            values
                .any(|(&value, var)| var.is_event() && var.class == Class::Interface && value == 1)
        };
        let mut arrows = BTreeSet::new();
        for from in 0..reference.states().len() {
            let drawn = |&&to: &&usize| view(from) != view(to) || issues(to);
            let targets = reference.successors(Some(from)).iter().filter(drawn);
            arrows.extend(targets.map(|&to| (view(from), view(to))));
        }
        let initial: BTreeSet<_> = reference.successors(None).iter().map(|&it| view(it)).collect();
        let graph = state_graph(module, &[], &Monitor::default()).map_err(|it| it.to_string())?;
        let dot = graph.render(GraphFormat::Dot).map_err(|error| error.message)?;
        let counts = ["shape = box", "penwidth", " -> "].map(|it| dot.matches(it).count());
        let expected = [reference.state_count(), initial.len(), arrows.len()];
        ensure!(counts == expected, "{counts:?} boxes, starts and arrows, not {expected:?}");
        Ok(())
    });
}

#[test]
fn every_check_can_be_explained_and_put_on_a_page() {
    let grid = each_relation(Options::default());
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let (imp, spec, monitor) = (&subject.imp, &subject.spec, &Monitor::default());
        let options = &grid[subject.seed as usize % grid.len()];
        let tell = || {
            let checked = compose::check(imp, spec, options, monitor)?;
            let steps = explain(imp, spec, options, &checked)?;
            let check = Check::new(imp.clone(), spec.clone(), None, checked, Progress::default())?;
            Ok(Check { steps, ..check })
        };
        let check = tell().map_err(|error: crate::Error| error.to_string())?;
        let runs = check.steps.iter().filter_map(|step| step.listing.first());
        tally.add(runs.filter(|line| line.starts_with("round 0")).map(|_| "breakdown"));
        let mut report = Report::from(Finding::Check(check.into()));
        report.sources.add("pair.rm", subject.text.as_bytes());
        let page = html::render(&report, vec![ModuleOutline::new(imp), ModuleOutline::new(spec)]);
        let has_run = page.contains(r#""dispute":{"#);
        ensure!(has_run == (report.finding.status().verdict() == "fails"), "the run is misplaced");
        Ok(())
    });
    tally.expect("breakdown", 2);
}
