//! Runs NuSMV and ABC, which `benches/install-peers` installs.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::differential::harness::Fault;
use crate::differential::needs::{find_program, need};

/// The first of the programs that is on the PATH or where the script puts it.
fn find(names: &[&str]) -> Option<PathBuf> {
    let folder =
        |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    let peers = folder("REFINE_PEERS").or_else(|| Some(cache?.join("refine-peers")));
    let found = find_program(names, peers.map(|peers| peers.join("bin")));
    need(found, names[0], "run benches/install-peers")
}

/// What the command prints, on either stream, in a folder that holds just these files.
fn output(command: &mut Command, files: &[(&str, &[u8])]) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let output = command.current_dir(&folder).stdin(Stdio::null()).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

fn number_after(text: &str, lead: &str) -> Result<usize, Fault> {
    let rest = text.rsplit_once(lead).map_or("", |(_, rest)| rest.trim_start());
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse().map_err(|_| format!("no number after {lead:?} in:\n{text}"))
}

pub struct NuSmv(PathBuf);

impl NuSmv {
    pub fn find() -> Option<Self> {
        find(&["NuSMV"]).map(Self)
    }

    /// What NuSMV prints for commands, one a line, after it has built the model.
    pub fn run(&self, model: &[u8], commands: &str) -> String {
        let script = format!("set on_failure_script_quits\ngo\n{commands}\nquit\n");
        let files = [("model.smv", model), ("script", script.as_bytes())];
        output(Command::new(&self.0).args(["-source", "script", "model.smv"]), &files)
    }

    pub fn state_count(&self, model: &[u8]) -> Result<usize, Fault> {
        number_after(&self.run(model, "print_reachable_states"), "reachable states:")
    }

    /// The first step in which the one invariant can be false.
    pub fn broken_in(&self, model: &[u8]) -> Result<Option<usize>, Fault> {
        let text = self.run(model, "check_invar");
        if text.contains(" is true") {
            return Ok(None);
        }
        number_after(&text, "-> State: 1.").map(|state| Some(state - 1))
    }
}

pub struct Abc(PathBuf);

impl Abc {
    pub fn find() -> Option<Self> {
        find(&["berkeley-abc", "abc"]).map(Self)
    }

    fn run(&self, circuit: &[u8], commands: &str) -> String {
        let commands = format!("read_aiger circuit.aig; {commands}");
        output(Command::new(&self.0).args(["-c", &commands]), &[("circuit.aig", circuit)])
    }

    pub fn state_count(&self, circuit: &[u8]) -> Result<usize, Fault> {
        number_after(&self.run(circuit, "reach -y -v -F 10000"), "Reachable states =")
    }

    /// The first step in which the one property can be bad.
    pub fn broken_in(&self, circuit: &[u8]) -> Result<Option<usize>, Fault> {
        // With -q the run is a shortest.
        let text = self.run(circuit, "pdr -q");
        if text.contains("Property proved") {
            return Ok(None);
        }
        number_after(&text, "asserted in frame").map(Some)
    }
}
