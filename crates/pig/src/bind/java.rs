//! Calls of Java functions, and LOAD and STORE with Java classes.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_engine::plan::{Column, Plan};
use skep_kernel::{Purity, Recipe};
use skep_pig_functions::data::{self, Datum, physical};
use skep_piglatin::ast::Function;
use skep_piglatin::{Field, Type};
use skep_usercode::ResourceKind;

use super::calls::unresolved;
use super::typed::{Piece, Typed, call};
use super::{Binder, Relation};
use crate::java::{Class, Evaluated, Loaded, Request, schema_datum, schema_fields};

/// Built-in storage functions whose libraries are not among the sidecar's jars.
const NOT_BUILT: [&str; 3] = ["TrevniStorage", "HBaseStorage", "AccumuloStorage"];

impl Binder<'_> {
    pub(super) fn java_call(
        &self,
        name: &str,
        constructor: &[String],
        args: Vec<Typed>,
        spread: bool,
    ) -> Result<Typed> {
        let given: Vec<Field> = args.iter().map(Typed::field).filter(|_| !spread).collect();
        let class = self.session.java_class(name, constructor)?;
        let described = class
            .connect(&self.session.context, 0)?
            .call(Request::Describe, vec![class.datum(), schema_datum(&given)])?;
        for file in described.field(2).items().iter().map(Datum::to_text).filter(|_| !self.is_dry) {
            let (path, link) =
                file.split_once('#').map_or((&*file, None), |(path, link)| (path, Some(link)));
            self.session.cached.borrow_mut().add(
                ResourceKind::File,
                &skep_storage::resolve_from(self.folder, path)?,
                link,
            )?;
        }
        let wanted = schema_fields(described.field(0));
        let piece = |(index, arg): (usize, Typed)| match wanted.get(index) {
            _ if spread => Ok(Piece::Open(arg)),
            Some(field) if field.ty.keyword() != arg.ty.keyword() => {
                self.cast(arg, &field.ty).map(Piece::Field)
            }
            _ => Ok(Piece::Field(arg)),
        };
        let tuple = Piece::row(args.into_iter().enumerate().map(piece).collect::<Result<_>>()?);
        let returns =
            schema_fields(described.field(1)).pop().unwrap_or(Field::unnamed(Type::Bytearray));
        // Cache files may have given the JVM another working folder.
        let function = Evaluated {
            class: self.session.java_class(name, constructor)?,
            given,
            arguments: tuple.ty,
            returns: returns.ty.clone(),
        };
        Ok(Typed::new(
            call(function, Purity::Stateful, vec![tuple.expr], physical(&returns.ty)),
            returns.ty,
        )
        .named(returns.name))
    }

    fn storage_class(&self, function: &Function) -> Result<Class> {
        let name = &function.name.text;
        let short = name.rsplit('.').next().unwrap_or_default();
        if NOT_BUILT.contains(&short) && (name == short || name.starts_with("org.apache.pig.")) {
            return Err(Error::unsupported(short).at(function.name.span));
        }
        if name != "AvroStorage" && !self.session.may_have_class(name) {
            return Err(unresolved(name).at(function.name.span));
        }
        self.session.java_class(name, &function.arguments)
    }

    pub(super) fn java_load(
        &self,
        location: &str,
        function: &Function,
        declared: &[Field],
    ) -> Result<Relation> {
        let mut loader = Loaded {
            class: self.storage_class(function)?,
            location: self.session.input_for_java(self.folder, location)?,
            folder: self.java_folder()?,
            declared: declared.to_vec(),
            row: Type::ANY_TUPLE,
        };
        loader.row = Type::Tuple(schema_fields(&loader.open(&self.session.context)?.1));
        let column = Column::new(physical(&loader.row));
        let row = Piece::row(self.with_schema(
            Piece::of(&Typed::new(column.expr(), loader.row.clone()), None),
            declared,
        )?);
        let plan = Plan::Stream {
            input: Plan::one_row().into(),
            recipe: Recipe(Arc::new(loader)),
            args: Vec::new(),
            columns: vec![column],
        };
        Ok(Relation::new(plan, row))
    }

    /// The sidecar knows only this machine's files.
    fn java_folder(&self) -> Result<String> {
        Ok(skep_storage::uri(&match skep_files::is_remote(self.folder) {
            true => skep_storage::working_folder()?,
            false => self.folder.to_owned(),
        }))
    }

    pub(super) fn java_store(
        &self,
        relation: Relation,
        location: &str,
        function: &Function,
    ) -> Result<()> {
        self.session.output_from_java(self.folder, location, |location| {
            self.run_storer(relation, location, function)
        })
    }

    /// The storer's own committer finishes the output, or clears it away.
    fn run_storer(&self, relation: Relation, location: &str, function: &Function) -> Result<()> {
        let class = self.storage_class(function)?;
        let mut bridge = class.connect(&self.session.context, 0)?;
        let Typed { expr, ty, .. } = relation.row;
        bridge.call(
            Request::OpenStorer,
            vec![
                class.datum(),
                location.into(),
                self.java_folder()?.into(),
                schema_datum(ty.fields()),
            ],
        )?;
        let (column, expr) = expr.into_column();
        let written = self.session.engine.query(
            relation.plan.project(vec![(column.clone(), expr)]),
            &[column],
            &mut |batch| {
                let tuples = data::Column::new(batch.column(0), &ty);
                bridge
                    .call(
                        Request::Write,
                        (0..batch.num_rows()).map(|row| tuples.get(row)).collect(),
                    )
                    .map(drop)
            },
        );
        let ended =
            bridge.call(if written.is_ok() { Request::Finish } else { Request::Abort }, Vec::new());
        written.and(ended.map(drop))
    }
}
