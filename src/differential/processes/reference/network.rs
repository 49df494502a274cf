//! From a text to the instances of one module, wired together by the names of their variables.

use refine_lang::diagnostic::Log;
use refine_lang::model::Class;
use refine_lang::source::Sources;
use refine_lang::syntax::ast::{
    Body, Decl, Definition, Expr, ExprKind, Item, ModuleExpr, ModuleExprKind, Place, TypeKind,
};
use refine_lang::syntax::{Defines, Tokens, parser, preprocess};

use super::evaluate::Binding;
use super::frame::{Budget, Frame};
use super::scope::{Meaning, Owner, Scope, Variable};
use super::value::{Type, Value};

/// The text is legal, and imports nothing that it does not hold.
pub fn parse(text: &str) -> Vec<Item> {
    let (file, mut log) = (Sources::default().add("", text.as_bytes()), Log::default());
    let expansion = preprocess(file, text, &mut Defines::default()).unwrap();
    parser::file(&Tokens::new(expansion, &mut log).unwrap(), &mut log).unwrap()
}

/// An innermost element of a variable of an instance.
#[derive(Clone)]
pub struct Port {
    /// In the whole network. A private one has a number and a `/` before it.
    pub name: String,
    pub ty: Type,
    pub is_controlled: bool,
    /// None where it may start with any value.
    pub initial: Option<Value>,
}

pub struct Instance<'a> {
    pub body: &'a Body,
    pub scope: Scope<'a>,
    pub ports: Vec<Port>,
}

pub fn instances<'a>(items: &'a [Item], module: &str) -> Vec<Instance<'a>> {
    let mut file = Scope::default();
    for item in items {
        match item {
            Item::Const(name, value) => {
                file.declare(name, Meaning::Value(file.constant(value, None), file.type_of(value)));
            }
            Item::Type(name, written) => {
                let ty = file.resolve(written);
                if let TypeKind::Enum(variants) = &written.kind {
                    for name in variants.iter().map(|it| &it.name) {
                        let only = file.get(&name.text).is_none().then(|| ty.clone());
                        file.declare(name, Meaning::Constructor(only));
                    }
                }
                file.declare(name, Meaning::Type(ty));
            }
            Item::Macro(it) => file.declare(&it.name, Meaning::Macro(it)),
            Item::Definition(it) => file.declare(&it.name, Meaning::Definition(it)),
            Item::Import(_) | Item::Lemma(_) => {}
        }
    }
    Flattener { file: file.clone(), secrets: 0 }.used(module, &[], &file)
}

struct Flattener<'a> {
    file: Scope<'a>,
    /// How many sets of private names there are so far.
    secrets: usize,
}

impl<'a> Flattener<'a> {
    fn secret(&mut self) -> String {
        self.secrets += 1;
        format!("{}/", self.secrets)
    }

    fn used(&mut self, name: &str, arguments: &'a [Expr], outer: &Scope<'a>) -> Vec<Instance<'a>> {
        let Some(&Meaning::Definition(definition)) = self.file.get(name) else {
            panic!("{name} is no module")
        };
        let Definition { parameters, type_parameters, body, .. } = definition;
        let mut scope = self.file.clone();
        for (at, (name, argument)) in parameters.iter().zip(arguments).enumerate() {
            let meaning = match &argument.kind {
                ExprKind::Type(ty) => Meaning::Type(outer.resolve(ty)),
                ExprKind::Name { name, .. } if type_parameters.contains(&at) => {
                    outer.get(&name.text).unwrap().clone()
                }
                _ => Meaning::Value(outer.constant(argument, None), outer.type_of(argument)),
            };
            scope.declare(name, meaning);
        }
        match body {
            Body::Composed(expr) => self.composed(expr, &scope),
            _ => vec![self.instance(body, scope)],
        }
    }

    fn instance(&mut self, body: &'a Body, mut scope: Scope<'a>) -> Instance<'a> {
        let ((decls, macros), secret) = (body.own_names(), self.secret());
        macros.iter().for_each(|it| scope.declare(&it.name, Meaning::Macro(it)));
        if let Body::Process(process) = body {
            process
                .procedures
                .iter()
                .for_each(|it| scope.declare(&it.name, Meaning::Procedure(it)));
        }
        let mut ports = Vec::new();
        for (decl, place) in decls.iter().flat_map(|it| it.names.iter().map(move |name| (it, name)))
        {
            assert!(place.indices.is_empty(), "an element is declared on its own");
            let ty = scope.resolve(&decl.ty);
            let owner = match decl.class {
                Class::External => Owner::Other,
                _ if decl.is_shared => Owner::Several,
                _ => Owner::This,
            };
            let prefix = if decl.class == Class::Private { &secret } else { "" };
            let names = unit_names(format!("{prefix}{}", place.name.text), &ty);
            let (first, initial) = (ports.len(), initial_units(decl, &ty, &scope));
            ports.extend(names.into_iter().enumerate().map(|(at, name)| Port {
                name,
                ty: ty.unit().clone(),
                is_controlled: owner != Owner::Other,
                initial: initial.as_ref().map(|units| units[at % units.len()].clone()),
            }));
            scope.declare(&place.name, Meaning::Variable(Variable { ty, first, owner }));
        }
        Instance { body, scope, ports }
    }

    fn composed(&mut self, expr: &'a ModuleExpr, scope: &Scope<'a>) -> Vec<Instance<'a>> {
        use ModuleExprKind::*;
        let spelt = |places: &'a [Place]| -> Vec<String> {
            let index =
                |name: String, it: &'a Expr| format!("{name}[{}]", scope.constant(it, None));
            places
                .iter()
                .map(|it| it.indices.iter().fold(it.name.text.to_string(), index))
                .collect()
        };
        match &expr.kind {
            Use(name, arguments) => self.used(&name.text, arguments, scope),
            Parens(inner) | Next(inner) => self.composed(inner, scope),
            Parallel(parts) => parts.iter().flat_map(|it| self.composed(it, scope)).collect(),
            For(binder, body) => {
                let cases = Frame::for_constants(&Budget::new(usize::MAX)).cases(
                    binder,
                    Binding::Each,
                    scope,
                );
                cases.unwrap().iter().flat_map(|scope| self.composed(body, scope)).collect()
            }
            If { condition, then, otherwise } => {
                let is_true = scope.constant(condition, None).is_true();
                self.composed(if is_true { then } else { otherwise }, scope)
            }
            Rename { inner, old, new } => {
                renamed(self.composed(inner, scope), &spelt(old), &spelt(new))
            }
            Hide(places, inner) => {
                let (parts, names, secret) =
                    (self.composed(inner, scope), spelt(places), self.secret());
                let ports = parts.iter().flat_map(|it| &it.ports).filter(|it| it.is_controlled);
                let hidden =
                    ports.filter(|port| names.iter().any(|it| below(&port.name, it).is_some()));
                let (old, new): (Vec<_>, Vec<_>) =
                    hidden.map(|it| (it.name.clone(), format!("{secret}{}", it.name))).unzip();
                renamed(parts, &old, &new)
            }
        }
    }
}

/// The indices that lead from `whole` to `name`, if it is a part of that.
fn below<'n>(name: &'n str, whole: &str) -> Option<&'n str> {
    name.strip_prefix(whole).filter(|rest| rest.is_empty() || rest.starts_with('['))
}

fn renamed<'a>(mut parts: Vec<Instance<'a>>, old: &[String], new: &[String]) -> Vec<Instance<'a>> {
    for port in parts.iter_mut().flat_map(|it| &mut it.ports) {
        let mut pairs = old.iter().zip(new);
        if let Some(name) = pairs.find_map(|(old, new)| Some(new.clone() + below(&port.name, old)?))
        {
            port.name = name;
        }
    }
    parts
}

fn unit_names(name: String, ty: &Type) -> Vec<String> {
    let Type::Array(index, element) = ty else { return vec![name] };
    index.values().iter().flat_map(|at| unit_names(format!("{name}[{at}]"), element)).collect()
}

/// The initial values of the innermost elements, or the one that serves for all.
fn initial_units<'a>(decl: &'a Decl, ty: &Type, scope: &Scope<'a>) -> Option<Vec<Value>> {
    let value = decl.initial.as_ref()?.0.as_ref()?;
    let is_whole =
        matches!(value.kind, ExprKind::Collection(_)) && !matches!(ty.unit(), Type::Collection(..));
    let ty = if is_whole { ty } else { ty.unit() };
    Some(ty.split(&scope.constant(value, Some(ty))))
}
