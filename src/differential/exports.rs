//! NuSMV and ABC, given the exports, confirm the verdicts and the state counts.

use std::fs;

use crate::export::{self, ExportFormat};
use crate::refinement::{Options, Relation};
use crate::schedule::Monitor;
use refine_lang::model::Module;

use crate::differential::engines::question;
use crate::differential::generator::any_pair;
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs, project};
use crate::differential::peers::{Abc, NuSmv};
use crate::differential::processes::harness::for_all_networks;

/// Each question starts a process, so only one seed in so many is used.
const SEED_STEP: u64 = 7;

enum Peer {
    NuSmv(NuSmv),
    Abc(Abc),
}

impl Peer {
    fn format(&self) -> ExportFormat {
        match self {
            Self::NuSmv(_) => ExportFormat::Smv,
            Self::Abc(_) => ExportFormat::Aiger,
        }
    }

    fn state_count(&self, module: &Module) -> Result<usize, Fault> {
        let file = export::module(module, self.format(), &Monitor::default()).unwrap();
        match self {
            Self::NuSmv(nusmv) => nusmv.state_count(&file).map_err(|fault| quoting(&fault, &file)),
            // The circuit has one more state, before round 0.
            Self::Abc(abc) => abc.state_count(&file).map(|count| count - 1),
        }
    }

    /// Returns whether the property holds.
    fn confirms(&self, subject: &Subject, relation: Relation) -> Result<bool, Fault> {
        let (expected, count) =
            (subject.reference.imp.state_count(), self.state_count(&subject.imp)?);
        ensure!(count == expected, "the peer counts {count} states, not {expected}");
        let options = Options { relation: Some(relation), ..Options::default() };
        let Subject { imp, spec, .. } = subject;
        let file =
            export::refinement(imp, spec, &options, self.format(), &Monitor::default()).unwrap();
        let found = match self {
            Self::NuSmv(nusmv) => nusmv.broken_in(&file).map_err(|fault| quoting(&fault, &file))?,
            Self::Abc(abc) => abc.broken_in(&file)?,
        };
        let (_, expected) = question(subject, relation)?;
        ensure!(found == expected, "{relation:?}: broken in {found:?}, not in {expected:?}");
        Ok(found.is_none())
    }

    fn confirms_random_pairs(&self) {
        let mut tally = Tally::default();
        for_all_pairs(any_pair, |subject| {
            if subject.seed.is_multiple_of(SEED_STEP) {
                let relation = [Relation::Trace, Relation::Stutter][subject.seed as usize % 2];
                tally.add([self.confirms(subject, relation)?]);
            }
            Ok(())
        });
        tally.expect(true, 2);
        tally.expect(false, 2);
    }

    fn confirms_random_networks(&self) {
        let mut tally = Tally::default();
        for_all_networks(|case| {
            if !case.seed.is_multiple_of(SEED_STEP) {
                return Ok(());
            }
            let (imp, graph) = case.modules()[0];
            let earliest = graph.breaks_down_in();
            tally.add([earliest.is_some()]);
            if let (Self::NuSmv(nusmv), false) = (self, imp.breakdown_flags().is_empty()) {
                let file = export::module(imp, self.format(), &Monitor::default()).unwrap();
                let found = nusmv.broken_in(&file).map_err(|fault| quoting(&fault, &file))?;
                ensure!(found == earliest, "a breakdown differs: {found:?}, not {earliest:?}");
            }
            if earliest.is_none() {
                let (count, expected) = (self.state_count(imp)?, graph.state_count());
                ensure!(count == expected, "a count differs: {count}, not {expected}");
            }
            Ok(())
        });
        tally.expect(true, 1);
        tally.expect(false, 4);
    }

    fn confirms_the_cases(&self) {
        let mut checked = 0;
        let folders = ["tests/cases", "src/differential/exports"].map(|name| project().join(name));
        for entry in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
            let path = entry.unwrap().path();
            // A thousand rounds take the peers too long.
            if path.extension().is_none_or(|it| it != "rm") || path.ends_with("deep.rm") {
                continue;
            }
            let text = fs::read_to_string(&path).unwrap();
            let Ok(subject) = Subject::new(text, 0) else { continue };
            let confirmed = self.confirms(&subject, Relation::Stutter);
            confirmed.unwrap_or_else(|fault| panic!("{}: {fault}", path.display()));
            checked += 1;
        }
        assert!(checked >= 15, "only {checked} files define a pair");
    }
}

fn quoting(fault: &str, file: &[u8]) -> Fault {
    format!("{fault}\nfor:\n{}", String::from_utf8_lossy(file))
}

#[test]
fn nusmv_confirms_random_pairs() {
    NuSmv::find().map(Peer::NuSmv).iter().for_each(Peer::confirms_random_pairs);
}

#[test]
fn abc_confirms_random_pairs() {
    Abc::find().map(Peer::Abc).iter().for_each(Peer::confirms_random_pairs);
}

#[test]
fn nusmv_confirms_random_networks() {
    NuSmv::find().map(Peer::NuSmv).iter().for_each(Peer::confirms_random_networks);
}

#[test]
fn abc_confirms_random_networks() {
    Abc::find().map(Peer::Abc).iter().for_each(Peer::confirms_random_networks);
}

#[test]
fn nusmv_confirms_the_cases() {
    NuSmv::find().map(Peer::NuSmv).iter().for_each(Peer::confirms_the_cases);
}

#[test]
fn abc_confirms_the_cases() {
    Abc::find().map(Peer::Abc).iter().for_each(Peer::confirms_the_cases);
}
