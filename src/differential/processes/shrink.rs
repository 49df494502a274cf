//! Makes a text that shows a fault as small as single edits can make it. It goes by indentation and
//! brackets, so most edits leave a text that is not legal.

/// `still_fails` must be false for a text that is not legal.
pub fn shrink(mut text: String, mut still_fails: impl FnMut(&str) -> bool) -> String {
    loop {
        let before = text.len();
        for edits in [without_lines, with_simpler_terms] {
            let mut line = 0;
            while line < text.lines().count() {
                let lines: Vec<&str> = text.lines().collect();
                let mut candidates = edits(&lines, line).into_iter();
                match candidates.find(|it| it.len() < text.len() && still_fails(it)) {
                    Some(smaller) => text = smaller,
                    None => line += 1,
                }
            }
        }
        if text.len() == before {
            return text;
        }
    }
}

fn joined(parts: &[&[&str]]) -> String {
    parts.concat().iter().map(|line| format!("{line}\n")).collect()
}

/// Without what starts in this line, or with only one of its blocks.
fn without_lines(lines: &[&str], first: usize) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = indent(lines[first]);
    let closes = |line: &str| ["}", "end"].iter().any(|it| line.trim_start().starts_with(it));
    let within = |line: &&&str| indent(line) > depth || indent(line) == depth && closes(line);
    let (before, rest) = lines.split_at(first);
    let (whole, after) = rest.split_at(1 + rest[1..].iter().take_while(within).count());
    let mut texts = vec![joined(&[before, after])];
    for block in whole.split(|line| indent(line) == depth).filter(|it| !it.is_empty()) {
        let outdented: Vec<&str> = block.iter().map(|line| &line[2..]).collect();
        texts.push(joined(&[before, &outdented, after]));
    }
    texts
}

/// With a piece of this line left out, or replaced by a constant or by a piece of itself.
fn with_simpler_terms(lines: &[&str], at: usize) -> Vec<String> {
    let (line, mut texts) = (lines[at], Vec::new());
    let pieces = pieces(line);
    for &(start, end) in &pieces {
        let inner =
            pieces.iter().filter(|it| start <= it.0 && it.1 <= end).map(|it| &line[it.0..it.1]);
        let (before, after) = (&line[..start], &line[end..]);
        let mut edited: Vec<String> = ["0", "1", "true", "false", "empty"]
            .into_iter()
            .chain(inner)
            .map(|it| [before, it, after].concat())
            .collect();
        for separator in [", ", " || ", " & ", " when "] {
            edited.extend(before.strip_suffix(separator).map(|before| [before, after].concat()));
            edited.extend(after.strip_prefix(separator).map(|after| [before, after].concat()));
        }
        texts.extend(edited.iter().map(|it| joined(&[&lines[..at], &[it], &lines[at + 1..]])));
    }
    texts
}

/// The names with their brackets, the brackets without a name and each `if … fi`, the longest first.
fn pieces(line: &str) -> Vec<(usize, usize)> {
    let is_in_name = |it: char| it.is_alphanumeric() || "_'.".contains(it);
    let (mut pieces, mut open, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, letter) in
        line.char_indices().chain([(line.len(), ' ')]).filter(|it| !is_in_name(it.1))
    {
        match &line[start..at] {
            "if" if !line[..start].trim_matches([' ', '}']).trim_end_matches("else").is_empty() => {
                open.push(start)
            }
            "fi" => pieces.extend(open.pop().map(|start| (start, at))),
            "" => {}
            _ => pieces.push((start, at)),
        }
        match letter {
            '(' | '[' | '{' => open.push(start),
            ')' | ']' | '}' => pieces.extend(open.pop().map(|start| (start, at + 1))),
            _ => {}
        }
        start = at + letter.len_utf8();
    }
    pieces.sort_by_key(|(start, end)| std::cmp::Reverse(end - start));
    pieces
}
