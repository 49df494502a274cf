//! The result of `refine certify`.

use super::Status;

#[derive(Debug)]
pub enum Certification {
    /// Each claim with its relation, if it is a refinement.
    Accepted { claims: Vec<(String, Option<&'static str>)>, leaves_out_fairness: bool },
    /// With the first flaw.
    Rejected(String),
}

impl Certification {
    pub fn status(&self) -> Status {
        match self {
            Self::Accepted { .. } => Status::Holds,
            Self::Rejected(_) => Status::Fails,
        }
    }
}
