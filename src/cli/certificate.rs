//! `--certificate`, and the reading of such a file.

use std::io::Read;
use std::path::{Path, PathBuf};

use refine_lang::Diagnostic;

use super::destination::{Destination, Kind};
use super::guard;
use super::session::Session;
use crate::certificate::format::{Certificate, VERSION};
use crate::engine::{Engine, Strategy};
use crate::report::{Finding, Status};
use crate::{Abort, Error};

const LARGEST_FILE: u64 = 1 << 30;

#[derive(Clone, Debug, clap::Args)]
pub struct CertificateArgs {
    /// If it holds, write a proof of that for `refine certify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
}

pub struct CertificateFile(Destination);

impl CertificateArgs {
    pub fn claim(&self, strategy: Strategy) -> Result<Option<CertificateFile>, Diagnostic> {
        let Some(name) = &self.certificate else { return Ok(None) };
        if strategy.engine == Engine::Explicit {
            return Err(Diagnostic::error("cli::usage", "single states leave no certificate")
                .help("leave out `--engine explicit`"));
        }
        Destination::claim(name, Kind::Certificate).map(|it| Some(CertificateFile(it)))
    }
}

impl CertificateFile {
    /// Writes what `make` gives, if the finding is that it holds. A limit makes it "unknown".
    pub fn save(
        &self,
        session: &Session,
        finding: Finding,
        has_fairness: bool,
        make: impl FnOnce() -> Result<Certificate, Abort>,
    ) -> Result<Finding, Error> {
        if finding.status() != Status::Holds {
            return Ok(finding);
        }
        session.settle(make().and_then(|certificate| {
            let draft = self.0.draft(|out| Ok(serde_json::to_writer(out, &certificate)?));
            draft.and_then(|it| it.commit()).map_err(Error::from)?;
            if has_fairness {
                let warning = Diagnostic::warning(
                    "certify::fairness",
                    "the certificate covers only the finite runs",
                );
                session.warn(warning.help("the verdict on fairness rests on the search alone"));
            }
            Ok(finding)
        }))
    }
}

pub fn read(path: &Path) -> Result<Certificate, Diagnostic> {
    #[derive(serde::Deserialize)]
    struct Heading {
        certificate: u64,
    }
    let malformed = |why: String| {
        Diagnostic::error(
            "certify::malformed",
            format!("`{}` is no certificate: {why}", path.display()),
        )
        .help("make one with `--certificate FILE`, and name it after the models")
    };
    let mut bytes = Vec::new();
    let read =
        guard::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| malformed(error.to_string()))? as u64 > LARGEST_FILE {
        return Err(malformed("it is larger than 1 GiB".to_owned()));
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice(text).map_err(|error| malformed(error.to_string()))? {
        Heading { certificate: VERSION } => {
            serde_json::from_slice(text).map_err(|error| malformed(error.to_string()))
        }
        Heading { certificate } => {
            Err(malformed(format!("its version is {certificate}, not {VERSION}")))
        }
    }
}
