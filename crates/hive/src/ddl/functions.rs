//! Making and dropping functions and macros.

use std::collections::BTreeSet;

use skep_base::Result;
use skep_catalog::{Function, Resource, ResourceKind};
use skep_hiveql::ast::{self, CreateFunction, CreateMacro, ExprKind, Ident, ObjectName};

use super::{constraints, create, expand, may_be_missing, require};
use crate::{Session, bind};

pub fn create(session: &mut Session, create: &CreateFunction) -> Result<()> {
    let name = &create.name;
    let resource = |(kind, uri): &(ast::ResourceKind, String)| {
        let kind = match kind {
            ast::ResourceKind::Jar => ResourceKind::Jar,
            ast::ResourceKind::File => ResourceKind::File,
            ast::ResourceKind::Archive => ResourceKind::Archive,
        };
        // A later session may start in another folder.
        let uri = skep_storage::resolve_local(uri)
            .map_or_else(|_| uri.clone(), |path| skep_storage::uri(&path));
        Resource { kind, uri }
    };
    let function = Function {
        database: session.database_of(name).to_owned(),
        name: name.name.clone(),
        class: create.class.clone(),
        resources: create.resources.iter().map(resource).collect(),
    };
    crate::user::functions::admit(session, &function)?;
    if create.temporary {
        require!(
            name.database.is_none(),
            "Temporary function cannot be created with a qualified name"
        );
        session.macros.remove(&name.name);
        session.functions.insert(name.name.clone(), function);
    } else {
        require!(session.catalog.create_function(&function)?, "Function {name} already exists");
    }
    Ok(())
}

pub fn drop(
    session: &mut Session,
    name: &ObjectName,
    temporary: bool,
    if_exists: bool,
) -> Result<()> {
    let dropped = match temporary {
        true => {
            session.functions.remove(&name.name).is_some()
                || session.macros.remove(&name.name).is_some()
        }
        false => session.catalog.drop_function(session.database_of(name), &name.name)?,
    };
    let is_native = name.database.is_none() && skep_functions::kind(&name.name).is_some();
    require!(dropped || !is_native, "Cannot drop native function {name}");
    require!(dropped || may_be_missing(session, if_exists), "Invalid function {name}");
    Ok(())
}

pub fn create_macro(session: &mut Session, create: &CreateMacro) -> Result<()> {
    let parameters = create::columns(&create.parameters)?;
    let declared: BTreeSet<&str> =
        parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    require!(
        declared.len() == parameters.len(),
        "At least one parameter name was used more than once"
    );
    let mut used = BTreeSet::new();
    expand::visit(&create.body.node, &mut |expr| {
        if let ExprKind::Column(column) = &expr.kind {
            used.insert(column.name.as_str());
        }
    });
    let list = |names: &BTreeSet<&str>| names.iter().copied().collect::<Vec<_>>().join(", ");
    require!(
        used == declared,
        "Expected columns [{}] but found [{}]",
        list(&declared),
        list(&used)
    );
    bind::expression(session, &create.body.node, &constraints::outputs(&parameters))?;
    session.functions.remove(&create.name.name);
    session.macros.insert(create.name.name.clone(), create.clone());
    Ok(())
}

pub fn drop_macro(session: &mut Session, name: &Ident, if_exists: bool) -> Result<()> {
    let dropped = session.macros.remove(&name.name).is_some();
    require!(dropped || may_be_missing(session, if_exists), "Invalid function {}", name.name);
    Ok(())
}
