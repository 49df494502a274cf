//! The grammar of property files. Its words are keywords only where no name could stand.

use std::rc::Rc;

use chumsky::prelude::*;

use super::lookahead::{INFIXES, formula_starts, letters};
use super::syntax::{
    About, Brackets, Fair, Link, Phrase, PhraseKind, Player, PropertyFile, Statement,
};
use super::{Logic, Op, Strength};
use crate::diagnostic::{Diagnostic, Log, codes};
use crate::model::BinaryOp;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Quantifier};
use crate::syntax::parser::{Grammar, Rule, after, list, parens, parse, recovering};
use crate::syntax::{Token, Tokens};

enum Item {
    Definition(ast::Item),
    Fair(Fair),
    Property(Written),
}

/// A property whose first word has not been looked at.
struct Written {
    keyword: Name,
    name: Option<Name>,
    formula: Option<Phrase>,
    fairness: Vec<Fair>,
    text: Span,
}

pub fn parse_file(name: &str, tokens: &Tokens, log: &mut Log) -> Option<PropertyFile> {
    let mut file = PropertyFile {
        id: tokens.span(0..1).file,
        name: name.to_owned(),
        definitions: Vec::new(),
        fairness: Vec::new(),
        properties: Vec::new(),
    };
    if let Some(at) = tokens.kinds().iter().position(|&token| token == Token::Module) {
        log.add(
            Diagnostic::error(codes::SYNTAX, format!("`{name}` is no property file"))
                .label(tokens.span(at..at + 1), "it defines a module")
                .help("the module comes first, and then the file of its properties"),
        );
        return None;
    }
    let mark = log.mark();
    let starts = formula_starts(tokens);
    let items = parse(tokens, log, |grammar| items(grammar, starts));
    log.since(mark).iter_mut().for_each(reword);
    for item in items? {
        match item {
            Item::Definition(definition) => file.definitions.push(definition),
            Item::Fair(fair) => file.fairness.push(fair),
            Item::Property(written) => file.properties.extend(log.ok(statement(written))),
        }
    }
    Some(file.numbered_after(&[]))
}

/// Replaces the hints that are meant for models.
fn reword(error: &mut Diagnostic) {
    let help = error.help.as_deref().unwrap_or_default();
    if error.message == "unexpected `->`" {
        error.help = Some("implication is `=>`, and leads-to is `~>`".to_owned());
    } else if help.contains("docs/language.md") || help.contains("endatom") {
        let help = "a property reads `inv \"name\" formula;`: see docs/properties.md";
        error.help = Some(help.to_owned());
    }
}

fn statement(written: Written) -> Result<Statement, Diagnostic> {
    let Written { keyword, name, formula, fairness, text } = written;
    let keywords = Logic::ALL.map(Logic::keyword);
    let Some(logic) = Logic::ALL.into_iter().find(|logic| logic.keyword() == &*keyword.text) else {
        let message = format!("`{}` is no kind of property", keyword.text);
        let kinds = format!("the kinds are {}", keywords.join(", "));
        let error = Diagnostic::error(codes::SYNTAX, message).label(keyword.span, "here");
        return Err(error.suggesting(&keyword.text, keywords.into_iter().chain(["fair"]), kinds));
    };
    if formula.is_some() == (logic == Logic::NeverStuck) {
        let (takes, rest) =
            if formula.is_some() { ("takes no", "") } else { ("needs a", " formula") };
        return Err(Diagnostic::error(
            codes::SYNTAX,
            format!("`{}` {takes} formula", keyword.text),
        )
        .label(keyword.span, "here")
        .help(format!("write `{} \"name\"{rest};`", keyword.text)));
    }
    let span = keyword.span.to(name.as_ref().map_or(keyword.span, |name| name.span));
    let (is_named, name) = (name.is_some(), name.map(|name| name.text.to_string()));
    Ok(Statement { name: name.unwrap_or_default(), is_named, logic, formula, fairness, span, text })
}

fn items(grammar: Grammar<'_>, starts: Rc<[bool]>) -> Rule<'_, Vec<Item>> {
    let fair = fair(grammar);
    let own_fairness = word(grammar, "with").ignore_then(fair.clone()).repeated().collect();
    let keyword = grammar.name().filter(|name| !["fair", "weak", "strong"].contains(&&*name.text));
    let property =
        group((keyword, grammar.text().or_not(), phrase(grammar, starts).or_not(), own_fairness))
            .map_with(move |(keyword, name, formula, fairness), extra| Written {
                keyword,
                name,
                formula,
                fairness,
                text: grammar.span(extra.span()),
            });
    let starts_definition = one_of([Token::Const, Token::Type, Token::Def]);
    let end = just(Token::Semicolon);
    let definition = starts_definition.rewind().ignore_then(grammar.item());
    let item = choice([
        definition.then_ignore(end.or_not()).map(Item::Definition).boxed(),
        fair.then_ignore(end).map(Item::Fair).boxed(),
        property.then_ignore(end).map(Item::Property).boxed(),
    ]);
    let skip = none_of([Token::Semicolon]).repeated().at_least(1).then(end.or_not()).ignored();
    recovering(item.boxed(), skip.boxed())
}

fn word<'a>(grammar: Grammar<'a>, text: &'static str) -> Rule<'a, ()> {
    grammar.name().filter(move |name| &*name.text == text).ignored().boxed()
}

fn fair(grammar: Grammar<'_>) -> Rule<'_, Fair> {
    let strength = (word(grammar, "strong").to(Strength::Strong))
        .or(word(grammar, "weak").or_not().to(Strength::Weak));
    let players = list(player(grammar));
    let condition = (grammar.expr())
        .then(word(grammar, "when").ignore_then(grammar.expr()).or_not())
        .map(|(taken, when)| About::Condition { taken, when });
    // Either word may be a variable, as in `fair action when p`.
    let listed =
        |text| word(grammar, text).then(word(grammar, "when").not()).ignore_then(players.clone());
    let about = choice([
        listed("process").map(About::Atoms).boxed(),
        listed("action").map(About::Commands).boxed(),
        after(Token::Atom, players.clone()).map(About::Atoms).boxed(),
        word(grammar, "command").ignore_then(players).map(About::Commands).boxed(),
        condition.boxed(),
    ]);
    (grammar.spanned(strength.then_ignore(word(grammar, "fair")).then(about).boxed()))
        .map(|((strength, about), span)| Fair { strength, about, span })
        .boxed()
}

fn player(grammar: Grammar<'_>) -> Rule<'_, Player> {
    let index = grammar.expr().delimited_by(just(Token::OpenSquare), just(Token::CloseSquare));
    let place = grammar.spanned(grammar.name().then(index.repeated().collect()).boxed());
    let place = place.map(|((name, indices), span)| ast::Place { name, indices, span });
    let controls = after(Token::Controls, place.boxed()).map(Player::Controls);
    controls.or(grammar.name().map(Player::Named)).boxed()
}

fn binary_operator(grammar: Grammar<'_>) -> Rule<'_, Op> {
    choice(INFIXES.map(|(text, op)| word(grammar, text).to(op).boxed())).boxed()
}

fn phrase(grammar: Grammar<'_>, starts: Rc<[bool]>) -> Rule<'_, Phrase> {
    recursive(|phrase| {
        let operand = operand(grammar, &phrase.boxed(), starts);
        let operators = [
            (Token::And, BinaryOp::And),
            (Token::Or, BinaryOp::Or),
            (Token::Xor, BinaryOp::Xor),
            (Token::Implies, BinaryOp::Implies),
            (Token::Iff, BinaryOp::Iff),
        ];
        let operator = choice(operators.map(|(token, op)| just(token).to(op))).boxed();
        let link = (grammar.spanned(operator.clone()).then(operand.clone()))
            .map(|((operator, span), operand)| Link { operator, span, operand });
        // An operator whose operand has an error must not be left to the quantifiers around.
        let chain =
            operand.then(link.repeated().collect()).then_ignore(operator.not()).map(chain).boxed();
        let leads_to = just([Token::Not, Token::Gt]).to(None);
        let infix = binary_operator(grammar).map(Some).or(leads_to).boxed();
        let tail = infix.clone().then(chain.clone()).map(Some).or(infix.not().to(None));
        chain.then(tail).map(|(left, tail)| {
            let Some((op, right)) = tail else { return left };
            let span = left.span.to(right.span);
            let kind = match op {
                Some(op) => PhraseKind::Binary(op, left.into(), right.into()),
                None => PhraseKind::LeadsTo(left.into(), right.into()),
            };
            Phrase { kind, span }
        })
    })
    .boxed()
}

fn chain((first, links): (Phrase, Vec<Link>)) -> Phrase {
    match links.last().map(|last| first.span.to(last.operand.span)) {
        Some(span) => Phrase { kind: PhraseKind::Chain(first.into(), links), span },
        None => first,
    }
}

/// What has no binary operator of formulas outside brackets, or ends in a quantifier's body.
fn operand<'a>(
    grammar: Grammar<'a>,
    phrase: &Rule<'a, Phrase>,
    starts: Rc<[bool]>,
) -> Rule<'a, Phrase> {
    use Token::*;
    let expr = grammar.expr();
    let body = phrase.clone().map(std::boxed::Box::new).boxed();
    let quantified = (just(Forall).to(Quantifier::Forall).or(just(Exists).to(Quantifier::Exists)))
        .then(grammar.binder(&expr, &grammar.ty(&expr)))
        .then(body.clone())
        .map(|((quantifier, binder), body)| PhraseKind::Quantified(quantifier, binder, body));
    let fixpoint = (word(grammar, "mu").to(Op::Least).or(word(grammar, "nu").to(Op::Greatest)))
        .then(grammar.name())
        .then(after(Colon, body.clone()))
        .map(|((op, name), body)| PhraseKind::Fixpoint(op, name, body));
    let is_formula =
        any().to_span().filter(move |at: &SimpleSpan| starts[at.start]).rewind().boxed();
    let bracketed = is_formula.clone().ignore_then(parens(body.clone()));
    let squared = (is_formula.clone())
        .ignore_then(body.delimited_by(just(OpenSquare), just(CloseSquare)))
        .filter(|inner| matches!(inner.kind, PhraseKind::Binary(..)));
    let condition =
        is_formula.not().ignore_then(grammar.comparison(&expr)).map(PhraseKind::Condition);
    recursive(|operand| {
        let operand = operand.map(std::boxed::Box::new).boxed();
        let prefixed = prefix(grammar).then(squared.or(operand.clone()));
        let kind = choice([
            prefixed.map(|(ops, operand)| PhraseKind::Prefixed(ops, operand)).boxed(),
            team(grammar).then(operand).map(|((b, team), f)| PhraseKind::Game(b, team, f)).boxed(),
            quantified.boxed(),
            fixpoint.boxed(),
            bracketed.map(PhraseKind::Parens).boxed(),
            condition.boxed(),
        ]);
        let located = |(kind, span): (PhraseKind, Span)| Phrase { kind, span };
        grammar.nested(grammar.spanned(kind.boxed()).map(located).boxed())
    })
    .boxed()
}

/// `~` or temporal letters, unless these are a name, as in `N - 1`, `N in s` and `(E U F)`.
fn prefix(grammar: Grammar<'_>) -> Rule<'_, Vec<Op>> {
    use Token::*;
    let infix = binary_operator(grammar).ignored().or(word(grammar, "with"));
    let operand = one_of([Name, Number, OpenCurly, If]).ignored();
    // `in` and `is` may be variables too, as in `G in U p`.
    let test = just(In).ignored().or(word(grammar, "is")).then(infix.clone().not());
    let follows_a_name = choice((
        just(Minus).ignored(),
        test.ignore_then(operand),
        infix.ignore_then(operand.or(one_of([Open, Not, True, False, Forall, Exists]).ignored())),
    ));
    let spelled = grammar.name().map(|name| letters(&name.text)).filter(Option::is_some);
    let spelled = spelled.map(Option::unwrap_or_default).then_ignore(follows_a_name.not());
    just(Not).to(vec![Op::Not]).or(spelled).boxed()
}

fn team(grammar: Grammar<'_>) -> Rule<'_, (Brackets, Vec<Player>)> {
    use Token::*;
    let players = list(player(grammar)).or_not().map(Option::unwrap_or_default).boxed();
    let angle = players.clone().delimited_by(just([Lt, Lt]), just([Gt, Gt]));
    let square = players.delimited_by(just([OpenSquare; 2]), just([CloseSquare; 2]));
    // The lexer reads the middle of `[[]]` as a command's box.
    let square = square.or(just([OpenSquare, Box, CloseSquare]).to(Vec::new()));
    let angle = angle.map(|players| (Brackets::Angle, players));
    angle.or(square.map(|players| (Brackets::Square, players))).boxed()
}
