//! The results of `lint` and `fmt`.

use super::page::{Ink, Page, counted};
use crate::lint::Lint;
use crate::report::{Formatting, Review, Rewrite};

pub fn write(page: &mut Page<'_>, review: &Review) {
    match review {
        Review::Lint(lint) => write_lint(page, lint),
        Review::Format(formatting) => write_formatting(page, formatting),
    }
}

fn write_lint(page: &mut Page<'_>, Lint { files, errors, warnings, undecided }: &Lint) {
    for warning in warnings {
        page.text.push_str(&warning.render(page.sources, page.style.colour));
        page.end_line();
    }
    let found = match (errors.len(), warnings.len()) {
        (0, 0) => "no warnings".to_owned(),
        (0, warnings) => counted(warnings, "warning"),
        (errors, 0) => counted(errors, "error"),
        (errors, warnings) => {
            format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"))
        }
    };
    page.line(Ink::Bold, &format!("{found} in {}", counted(*files, "file")));
    if *undecided > 0 {
        page.field(
            "undecided",
            &format!("{}, too hard for the budget of work", counted(*undecided, "guard")),
        );
    }
}

fn write_formatting(page: &mut Page<'_>, formatting: &Formatting) {
    let verb = match formatting.rewrite {
        Rewrite::InPlace => "formatted",
        Rewrite::Never => "would format",
    };
    for file in &formatting.changed {
        page.line(Ink::Plain, &format!("{verb} {file}"));
    }
    if formatting.unchanged > 0 {
        page.line(
            Ink::Faint,
            &format!("{} already formatted", counted(formatting.unchanged, "file")),
        );
    }
}
