//! The names that a text defines, as far as its sketch tells.

use std::ops::Range;

use refine_lang::sketch::{Enclosure, Part, Piece, Sketch, Statement, StatementKind, parts};
use refine_lang::syntax::{Token, lex};

use super::locals::{Local, locals};
use super::role::SymbolRole;

/// All ranges are bytes of the text.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub role: SymbolRole,
    /// For an atom without a name, its keyword.
    pub name: Range<usize>,
    /// The text that introduces it. For a variable that is the keyword of its class.
    pub heading: Range<usize>,
    /// Of a variable or a named type.
    pub ty: Option<Range<usize>>,
    pub extent: Range<usize>,
    /// The symbol within which it is defined, by its position.
    pub parent: Option<usize>,
    /// Where it can be used, or, for a module or an atom, where those within it can.
    scope: Option<Range<usize>>,
}

/// An entry of an atom's `controls`.
#[derive(Clone, Debug)]
pub struct Control {
    pub atom: usize,
    pub name: Range<usize>,
    /// With its indices.
    pub place: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// Each comes after its parent.
    pub symbols: Vec<Symbol>,
    pub controls: Vec<Control>,
    /// The paths, in their quotes.
    pub imports: Vec<Range<usize>>,
}

fn cover(pieces: &[Piece<'_>]) -> Option<Range<usize>> {
    Some(pieces.first()?.start..pieces.last()?.end())
}

/// The pieces before the first of a kind, and those after it.
fn around<'p, 'a>(pieces: &'p [Piece<'a>], kind: Token) -> (&'p [Piece<'a>], &'p [Piece<'a>]) {
    let at = pieces.iter().position(|piece| piece.kind == kind);
    at.map_or((pieces, &[]), |at| (&pieces[..at], &pieces[at + 1..]))
}

/// The entries of a list such as `a, b[i]`.
fn places<'p, 'a>(list: &'p [Piece<'a>]) -> impl Iterator<Item = &'p [Piece<'a>]> {
    list.split(|piece| piece.kind == Token::Comma)
        .filter(|it| it.first().is_some_and(Piece::is_name))
}

impl Outline {
    pub fn new(sketch: &Sketch<'_>) -> Self {
        let mut builder = Builder { outline: Self::default(), module: None, atom: None };
        for (at, statement) in sketch.statements.iter().enumerate() {
            // What is being typed after a statement may yet become part of it.
            let next = sketch.statements.get(at + 1).map(|next| sketch.code[next.code.start].start);
            builder.statement(
                statement,
                sketch.pieces(statement),
                next.unwrap_or(sketch.text.len()),
            );
        }
        builder.directives(sketch);
        builder.outline
    }

    /// Nothing if it is the whole file, and those that import it.
    pub fn scope<'s>(&'s self, symbol: &'s Symbol) -> Option<&'s Range<usize>> {
        let of_parent = || self.symbols[symbol.parent?].scope.as_ref();
        if symbol.role == SymbolRole::Module {
            None
        } else {
            symbol.scope.as_ref().or_else(of_parent)
        }
    }
}

struct Builder {
    outline: Outline,
    module: Option<usize>,
    atom: Option<usize>,
}

impl Builder {
    fn add(&mut self, role: SymbolRole, name: Range<usize>, heading: Range<usize>) -> &mut Symbol {
        let (extent, parent) = (heading.clone(), self.atom.or(self.module));
        self.outline.symbols.push(Symbol {
            role,
            name,
            heading,
            ty: None,
            extent,
            parent,
            scope: None,
        });
        self.outline.symbols.last_mut().expect("one was just added")
    }

    /// Gives up on a statement where it lacks a piece.
    fn statement(
        &mut self,
        statement: &Statement,
        pieces: &[Piece<'_>],
        reach: usize,
    ) -> Option<()> {
        use StatementKind as Kind;
        let whole = cover(pieces)?;
        self.module = self.module.filter(|_| statement.within != Enclosure::File);
        let is_of_atom = matches!(statement.kind, Kind::Section | Kind::Command | Kind::EndAtom);
        self.atom = self.atom.filter(|_| is_of_atom);
        for open in [self.module, self.atom].into_iter().flatten() {
            let symbol = &mut self.outline.symbols[open];
            symbol.extent.end = whole.end;
            let end = if statement.kind == Kind::EndModule { whole.end } else { reach };
            symbol.scope = Some(symbol.extent.start..end);
        }
        for Local { role, name, heading, scope } in locals(statement.kind, pieces, reach) {
            let symbol = self.add(role, name.clone(), heading);
            (symbol.extent, symbol.scope) = (name, scope);
        }
        self.defined_names(statement.kind, pieces, reach)
    }

    fn defined_names(
        &mut self,
        kind: StatementKind,
        pieces: &[Piece<'_>],
        reach: usize,
    ) -> Option<()> {
        use StatementKind as Kind;
        let whole = cover(pieces)?;
        let (role, at) = match kind {
            Kind::Import => {
                self.outline.imports.push(pieces.get(1)?.bytes());
                return None;
            }
            Kind::Declarations => return self.declarations(pieces),
            Kind::Atom => return self.atom_heading(pieces),
            Kind::Action | Kind::Handler | Kind::Procedure => {
                return self.block_heading(kind, pieces);
            }
            Kind::Command if pieces.get(2)?.kind == Token::Colon => (SymbolRole::Label, 1),
            Kind::Property if pieces.get(1)?.kind == Token::Text => (SymbolRole::Property, 1),
            Kind::Composition => (SymbolRole::Module, 0),
            Kind::Module => (SymbolRole::Module, 1),
            Kind::Const => (SymbolRole::Const, 1),
            Kind::Type => (SymbolRole::Type, 1),
            Kind::Def => (SymbolRole::Def, 1),
            Kind::Lemma => (SymbolRole::Lemma, 1),
            _ => return None,
        };
        let name = pieces.get(at).filter(|name| name.is_name() || role == SymbolRole::Property)?;
        let own = self.outline.symbols.len();
        let symbol = self.add(role, name.bytes(), whole.clone());
        symbol.ty = cover(around(pieces, Token::Colon).1).filter(|_| role == SymbolRole::Type);
        if kind == Kind::Module {
            symbol.scope = Some(whole.start..reach);
            self.module = Some(own);
        }
        if role != SymbolRole::Property && pieces.get(at + 1)?.kind == Token::Open {
            let (list, rest) = around(&pieces[at + 2..], Token::Close);
            let heading = cover(&pieces[..pieces.len() - rest.len()])?;
            for parameter in list.split(|piece| piece.kind == Token::Comma) {
                let Some(name) = parameter.last().filter(|name| name.is_name()) else { continue };
                let role = if parameter[0].kind == Token::Type {
                    SymbolRole::Type
                } else {
                    SymbolRole::Parameter
                };
                let symbol = self.add(role, name.bytes(), heading.clone());
                symbol.scope = (kind != Kind::Module).then_some(whole.start..reach);
            }
        }
        Some(())
    }

    fn declarations(&mut self, pieces: &[Piece<'_>]) -> Option<()> {
        let (class, rest) = pieces.split_first()?;
        for declaration in rest.split(|piece| piece.kind == Token::Semicolon) {
            let (names, rest) = around(declaration, Token::Colon);
            let mut depth = 0_i32;
            let is_type = |piece: &&Piece<'_>| {
                depth += i32::from(piece.text == "{") - i32::from(piece.text == "}");
                depth > 0 || piece.kind != Token::Eq
            };
            let ty = &rest[..rest.iter().take_while(is_type).count()];
            for place in places(names) {
                let symbol = self.add(SymbolRole::Variable, place[0].bytes(), class.bytes());
                (symbol.ty, symbol.extent) = (cover(ty), cover(place)?);
            }
        }
        Some(())
    }

    fn block_heading(&mut self, kind: StatementKind, pieces: &[Piece<'_>]) -> Option<()> {
        let length =
            parts(kind, pieces).iter().take_while(|&&part| part != Part::BlockOpen).count();
        let (role, at) = match kind {
            StatementKind::Procedure => (SymbolRole::Procedure, 1),
            StatementKind::Handler => (SymbolRole::Action, 0),
            _ => (SymbolRole::Action, 1 + pieces.iter().position(|piece| piece.text == "action")?),
        };
        let name = pieces[..length].get(at).filter(|name| name.is_name())?;
        self.add(role, name.bytes(), cover(&pieces[..length])?).extent = cover(pieces)?;
        Some(())
    }

    fn atom_heading(&mut self, pieces: &[Piece<'_>]) -> Option<()> {
        let keyword = pieces.iter().position(|piece| piece.kind == Token::Atom)?;
        let name = pieces.get(keyword + 1).filter(|it| it.is_name()).unwrap_or(&pieces[keyword]);
        let atom = self.outline.symbols.len();
        let symbol = self.add(SymbolRole::Atom, name.bytes(), cover(pieces)?);
        symbol.scope = Some(symbol.extent.clone());
        self.atom = Some(atom);
        let (_, lists) = around(pieces, Token::Controls);
        for place in places(around(around(lists, Token::Reads).0, Token::Awaits).0) {
            self.outline.controls.push(Control {
                atom,
                name: place[0].bytes(),
                place: cover(place)?,
            });
        }
        Some(())
    }

    fn directives(&mut self, sketch: &Sketch<'_>) {
        (self.module, self.atom) = (None, None);
        let mut loops: Vec<usize> = Vec::new();
        for directive in sketch.asides.iter().filter(|aside| aside.kind == Token::Directive) {
            let mut words = lex(directive.text).map(|(_, bytes)| bytes);
            match (words.next().map(|word| &directive.text[word]), words.next()) {
                (Some(word @ ("#define" | "#foreach")), Some(name)) => {
                    loops.extend((word == "#foreach").then_some(self.outline.symbols.len()));
                    let name = directive.start + name.start..directive.start + name.end;
                    let symbol = self.add(SymbolRole::Paste, name, directive.bytes());
                    symbol.scope = Some(directive.start..sketch.text.len());
                }
                (Some("#endforeach"), _) => {
                    let symbol = loops.pop().map(|at| &mut self.outline.symbols[at]);
                    symbol
                        .into_iter()
                        .for_each(|it| it.scope = Some(it.heading.start..directive.start));
                }
                _ => {}
            }
        }
    }
}
