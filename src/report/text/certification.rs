//! What a certificate proves, or why it does not.

use super::page::{Page, counted};
use super::verdict::headline;
use crate::report::Certification;

pub fn write(page: &mut Page<'_>, found: &Certification) {
    match found {
        Certification::Accepted { claims, leaves_out_fairness } => {
            headline(
                page,
                found.status(),
                &format!("the certificate proves {}", counted(claims.len(), "claim")),
            );
            for (claim, relation) in claims {
                page.field(
                    "claim",
                    &relation.map_or(claim.clone(), |it| format!("{claim}, under {it}")),
                );
            }
            if *leaves_out_fairness {
                page.field(
                    "covers",
                    "only the finite runs, and not the fairness of a specification",
                );
            }
        }
        Certification::Rejected(flaw) => {
            headline(page, found.status(), "the certificate does not prove the claim");
            page.field("flaw", flaw);
            page.field("", "That refutes nothing. After a change of the models, make a new one.");
        }
    }
}
